package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitOutcomeUnknownException;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.LoadIds;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.changes.RowChanges;
import io.alluvium.internal.table.changes.RowDeletion;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Loads files into a table as one commit, or changes nothing. JSON is typed by its first records. If a later one does
 * not fit, the load starts again with the types of them all, so the usual case takes one pass and none fails on a guess.
 */
public final class Load {

    private static final long JSON_SAMPLE_BYTES = 4 << 20;
    private static final long LEAST_SAMPLE_BYTES_OF_A_FILE = 256 << 10;

    private final LongConsumer progress;
    private final Table table;
    private LoadRequest request;
    private long rows;
    private long replacedRows;
    private List<String> notices = List.of();
    private @Nullable RowChanges lastPlan;

    /** Whether another run has committed this id meanwhile. */
    private boolean superseded;

    /**
     * @param loaded false if a load with the same id had been committed before
     * @param schema the table's, afterwards
     */
    public record Result(
            boolean loaded, long rows, long replacedRows, long version, StructType schema, List<String> notices) {}

    /** Another writer has created the table, and not as the rows were written for. */
    private static final class CreatedMeanwhileException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private Load(LoadRequest request, LongConsumer progress) {
        this.request = request;
        this.progress = progress;
        table = Table.open(request.table());
    }

    /** @param progress told the rows so far */
    public static Result run(LoadRequest request, LongConsumer progress) throws InterruptedException {
        try {
            return new Load(request, progress).run();
        } catch (CreatedMeanwhileException e) {
            return new Load(request, progress).run();
        }
    }

    private Result run() throws InterruptedException {
        TableDefinition anySchema = request.options().definition(StructType.of());
        TableSnapshot existing = table.exists() ? table.preview(anySchema) : null;
        if (existing != null && isDone(existing)) {
            return new Result(false, 0, 0, existing.version(), existing.schema(), List.of());
        }
        if (existing != null) {
            request = request.withValuesOfPaths(existing.partitioning().sourceSchema(existing.schema()));
        }
        DecoderSettings decoding = decoding(existing);
        LoadSchema schemas = new LoadSchema(
                request,
                decoding,
                existing == null ? null : existing.partitioning().sourceSchema(existing.schema()));
        notices = schemas.notices();
        if (existing != null) {
            new WholeRows(request).check(existing);
        }
        // Each file has its share, so that their order decides no type.
        StructType sampled = schemas.infer(Math.max(
                LEAST_SAMPLE_BYTES_OF_A_FILE,
                JSON_SAMPLE_BYTES / Math.max(1, request.files().size())));
        if (!hasAllNamedColumns(sampled)) {
            sampled = schemas.infer(Long.MAX_VALUE);
            schemas.checkComplete(sampled);
        }
        try {
            return attempt(existing, decoding, sampled);
        } catch (JsonBatches.MisfitException misfit) {
            StructType complete = schemas.infer(Long.MAX_VALUE);
            if (complete.equals(sampled)) {
                throw misfit.fault;
            }
            try {
                return attempt(existing, decoding, complete);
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

    private Result attempt(@Nullable TableSnapshot existing, DecoderSettings decoding, StructType schema)
            throws InterruptedException {
        TableSnapshot original = request.original();
        TableOptions options = existing == null && original != null
                ? new Inheritance(original, request, schema).options()
                : request.options();
        TableDefinition definition = options.definition(schema);
        TableSnapshot target = table.preview(definition);
        if (existing == null && target.version() >= 0) {
            throw new CreatedMeanwhileException();
        }
        target.checkWritable();
        RowFilter replaced = request.replaceWhere() == null
                ? null
                : RowFilter.parse(request.replaceWhere(), Schemas.merge(target.schema(), schema, true));
        RowDeletion deletion = replaced == null ? null : new RowDeletion(replaced);
        RowRules rules = new RowRules(target, replaced);
        LoadWriter writer = target.primaryKey().isEmpty()
                ? new ParallelWriter(target, request.parallelism(), request.memory())
                : new MergeWriter(target, request.memory());
        boolean mayBeCommitted = false;
        try {
            write(decoding, schema, rules, writer);
            CommitResult result = table.commit(definition, latest -> {
                superseded = isDone(latest);
                if (superseded) {
                    return Commit.none();
                }
                checkUnchanged(existing == null ? target : existing, latest);
                return plan(latest, target, deletion, writer);
            });
            mayBeCommitted = result.committed();
            return new Result(
                    !superseded,
                    rows,
                    replacedRows,
                    result.version(),
                    result.snapshot().schema(),
                    notices);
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

    /** Makes sure that the files still suit the table, which was {@code start} when the load began. */
    private void checkUnchanged(TableSnapshot start, TableSnapshot latest) {
        if (start.version() < 0) {
            if (latest.version() >= 0
                    && (request.original() != null || !latest.primaryKey().isEmpty() || !isAlike(start, latest))) {
                throw new CreatedMeanwhileException();
            }
        } else if (!latest.tableId().equals(start.tableId())
                || !latest.primaryKey().equals(start.primaryKey())
                || !latest.partitioning().equals(start.partitioning())) {
            throw new CommitConflictException("Nothing was loaded: " + table.location()
                    + " was replaced, or given other partitions or another key, while the load ran. Run again.");
        } else if (!WholeRows.matter(start) || !latest.schema().equals(start.schema())) {
            new WholeRows(request).check(latest);
        }
    }

    private static boolean isAlike(TableSnapshot one, TableSnapshot other) {
        return one.schema().equals(other.schema())
                && one.partitioning().equals(other.partitioning())
                && one.properties().equals(other.properties());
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

    private Commit plan(
            TableSnapshot latest, TableSnapshot checked, @Nullable RowDeletion deletion, LoadWriter writer) {
        Commit commit = Commit.of(checked.primaryKey().isEmpty() ? "WRITE" : "MERGE")
                .parameter("mode", deletion == null ? "Append" : "Overwrite")
                .metric("numInputFiles", request.files().size())
                .checkedAgainst(checked.constraints());
        if (request.original() != null && latest.version() < 0) {
            Inheritance.carryOn(commit, latest, request.original());
        }
        if (request.id() != null) {
            LoadIds.record(commit.parameter("loadId", request.id()), request.id());
        }

        RowChanges changes = new RowChanges(latest, lastPlan);
        lastPlan = changes;
        if (deletion != null && request.replaceWhere() != null) {
            deletion.mark(changes);
            commit.parameter("predicate", request.replaceWhere());
        }
        writer.addTo(changes);
        replacedRows = changes.deletedRows();
        return changes.applyTo(commit);
    }

    private boolean isDone(TableSnapshot snapshot) {
        return request.id() != null && LoadIds.isLoaded(snapshot, request.id());
    }
}
