package io.alluvium.internal.jobs.load;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitOutcomeUnknownException;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.changes.RowChanges;
import io.alluvium.internal.table.changes.RowDeletion;
import io.alluvium.internal.table.predicate.RowFilter;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Loads files into a table as one commit, or changes nothing. JSON is typed by its first records. If a later one does
 * not fit, the load starts again with the types of them all, so the usual case takes one pass and none fails on a guess.
 */
public final class Load {
    private static final String TRANSACTION_PREFIX = "alluvium.load.";
    private static final long JSON_SAMPLE_BYTES = 4 << 20;

    private final LoadRequest request;
    private final LongConsumer progress;
    private final Table table;
    private long rows;
    private long replacedRows;

    /** Whether another run has committed this id meanwhile. */
    private boolean superseded;

    /**
     * @param loaded false if a load with the same id had been committed before
     * @param schema the table's, afterwards
     */
    public record Result(boolean loaded, long rows, long replacedRows, long version, StructType schema) {}

    private Load(LoadRequest request, LongConsumer progress) {
        this.request = request;
        this.progress = progress;
        table = Table.open(request.table());
    }

    /** @param progress told the rows so far */
    public static Result run(LoadRequest request, LongConsumer progress) throws InterruptedException {
        return new Load(request, progress).run();
    }

    private Result run() throws InterruptedException {
        TableDefinition anySchema = request.definition(StructType.of());
        TableSnapshot existing = table.exists() ? table.preview(anySchema) : null;
        if (existing != null && isDone(existing)) {
            return new Result(false, 0, 0, existing.version(), existing.schema());
        }
        DecoderSettings decoding = decoding(existing);
        LoadSchema schemas = new LoadSchema(
                request,
                decoding,
                existing == null ? null : existing.partitioning().sourceSchema(existing.schema()));
        StructType sampled = schemas.infer(JSON_SAMPLE_BYTES);
        if (!hasAllNamedColumns(sampled)) {
            sampled = schemas.infer(Long.MAX_VALUE);
            schemas.checkComplete(sampled);
        }
        try {
            return attempt(decoding, sampled);
        } catch (JsonBatches.MisfitException misfit) {
            StructType complete = schemas.infer(Long.MAX_VALUE);
            if (complete.equals(sampled)) {
                throw misfit.fault;
            }
            try {
                return attempt(decoding, complete);
            } catch (JsonBatches.MisfitException again) {
                throw again.fault;
            }
        }
    }

    private boolean hasAllNamedColumns(StructType schema) {
        return schema.size() > 0 && request.namedColumns().allMatch(name -> schema.indexOf(name) >= 0);
    }

    private DecoderSettings decoding(@Nullable TableSnapshot existing) {
        return existing == null
                ? request.decoding()
                : request.decoding()
                        .withWidening(existing.settings().get(Settings.TYPE_WIDENING))
                        .withReservedColumns(existing.partitioning().derivedNames());
    }

    private Result attempt(DecoderSettings decoding, StructType schema) throws InterruptedException {
        TableDefinition definition = request.definition(schema);
        TableSnapshot target = table.preview(definition);
        target.checkWritable();
        RowFilter replaced = request.replaceWhere() == null
                ? null
                : RowFilter.parse(request.replaceWhere(), Schemas.merge(target.schema(), schema, true));
        RowRules rules = new RowRules(target, replaced);
        LoadWriter writer = target.primaryKey().isEmpty()
                ? new ParallelWriter(target, request.parallelism(), request.memory())
                : new MergeWriter(target, request.memory());
        boolean mayBeCommitted = false;
        try {
            write(decoding, schema, rules, writer);
            CommitResult result = table.commit(definition, latest -> plan(latest, target, replaced, writer));
            mayBeCommitted = result.committed();
            return new Result(
                    !superseded,
                    rows,
                    replacedRows,
                    result.version(),
                    result.snapshot().schema());
        } catch (CommitOutcomeUnknownException e) {
            mayBeCommitted = true;
            throw e;
        } finally {
            // An interrupt that is still pending would stop the clean-up.
            boolean interrupted = Thread.interrupted();
            writer.close(mayBeCommitted && !superseded);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void write(DecoderSettings decoding, StructType schema, RowRules rules, LoadWriter writer)
            throws InterruptedException {
        rows = 0;
        try (OrderedDecoding files = new OrderedDecoding(decoding, schema, request.parallelism(), batch -> {
            if (batch.rows().size() > 0) {
                rules.check(batch);
                rows += batch.rows().size();
                writer.write(batch.rows());
                progress.accept(rows);
            }
        })) {
            files.read(request.files());
            if (request.original() != null) {
                files.read(request.original());
            }
        }
        writer.finish();
    }

    private Commit plan(TableSnapshot latest, TableSnapshot checked, @Nullable RowFilter replaced, LoadWriter writer) {
        superseded = isDone(latest);
        if (superseded) {
            return Commit.none();
        }
        Commit commit = Commit.of(checked.primaryKey().isEmpty() ? "WRITE" : "MERGE")
                .parameter("mode", replaced == null ? "Append" : "Overwrite")
                .metric("numInputFiles", request.files().size())
                .checkedAgainst(checked.constraints());
        if (request.id() != null) {
            commit.parameter("loadId", request.id()).transaction(TRANSACTION_PREFIX + request.id(), 1);
        }
        if (request.original() != null && latest.version() < 0) {
            Progress.copy(commit, latest, request.original());
        }
        RowChanges changes = new RowChanges(latest);
        if (replaced != null) {
            RowDeletion.where(changes, replaced);
            commit.parameter("predicate", replaced.toString());
        }
        writer.addTo(changes);
        replacedRows = changes.deletedRows();
        return changes.applyTo(commit);
    }

    private boolean isDone(TableSnapshot snapshot) {
        return request.id() != null && snapshot.transactions().getOrDefault(TRANSACTION_PREFIX + request.id(), 0L) > 0;
    }
}
