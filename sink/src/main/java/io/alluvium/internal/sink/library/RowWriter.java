package io.alluvium.internal.sink.library;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.sink.commit.CheckedChanges;
import io.alluvium.internal.sink.rows.RowFormat;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.keyed.ChangeWriter;
import io.alluvium.internal.table.rows.RowChecks;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.WriteMode;
import java.util.BitSet;
import java.util.Map;

/** Gathers single elements into batches, checks those, and writes them as ingest does its own. For one thread. */
final class RowWriter<T> implements AutoCloseable {
    private static final int BATCH_ROWS = 1024;
    private static final int BATCH_BYTES = 1 << 20;
    private static final int ROWS_PER_WEIGHING = 16;

    private final Table table;
    private final Destination destination;
    private final boolean keyed;
    private final RowFormat.Batch<T> batch;
    private final BitSet deletes = new BitSet();
    private final ChangeWriter files;
    private RowChecks checks;
    private Map<String, String> constraints;
    private boolean upserted;

    RowWriter(Destination destination, RowFormat<T> format, MemoryBudget budget) {
        this.destination = destination;
        TableSnapshot snapshot = destination.prepare(format);
        table = snapshot.table();
        keyed = !snapshot.primaryKey().isEmpty();
        batch = format.newBatch(Destination.sourceSchema(snapshot));
        files = ChangeWriter.of(snapshot, WriteMode.STREAMING, budget);
        checks = RowChecks.of(snapshot);
        constraints = snapshot.constraints();
    }

    void write(T element, boolean delete) {
        if (delete && !keyed) {
            throw refusal("It deletes or retracts a row, and the table has no primary key to find that by.");
        }
        try {
            batch.append(element);
        } catch (BadMessageException e) {
            throw refusal(e.getMessage());
        }
        StructVector rows = batch.rows();
        if (delete) {
            deletes.set(rows.size() - 1);
        } else {
            upserted = true;
        }
        if (rows.size() == BATCH_ROWS
                || (rows.size() % ROWS_PER_WEIGHING == 1 && rows.usedBytes(0, rows.size()) > BATCH_BYTES)) {
            endBatch();
        }
    }

    /** Hands over everything since the last flush, and takes up the table's present constraints. */
    CheckedChanges flush() {
        endBatch();
        TableSnapshot latest = table.snapshot();
        if (upserted) {
            // Another writer may have added a column.
            destination.checkUpserts(latest);
            upserted = false;
        }
        CheckedChanges flushed = new CheckedChanges(files.flush(), constraints);
        if (!latest.constraints().equals(constraints)) {
            checks = RowChecks.of(latest);
            constraints = latest.constraints();
        }
        return flushed;
    }

    @Override
    public void close() {
        files.close();
    }

    private void endBatch() {
        StructVector rows = batch.rows();
        for (RowChecks.Violation violation : checks.violations(rows)) {
            if (!deletes.get(violation.row())) {
                throw refusal("As it is, " + violation.reason() + ".");
            }
        }
        files.write(rows, deletes);
        rows.clear();
        deletes.clear();
    }

    private AlluviumException refusal(String reason) {
        return new AlluviumException("A row cannot be written to " + table.location() + ". " + reason
                + " Correct or filter such rows ahead of the sink.");
    }
}
