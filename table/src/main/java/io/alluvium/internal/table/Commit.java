package io.alluvium.internal.table;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.commit.Attempt;
import io.alluvium.internal.table.commit.ConflictRule;
import io.alluvium.internal.table.commit.Holdings;
import io.alluvium.internal.table.commit.Operation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The changes that are to become one version. A commit that changes nothing makes none. */
public final class Commit {
    final String operation;
    final Map<String, String> parameters = new LinkedHashMap<>();
    final Map<String, Long> metrics = new LinkedHashMap<>();
    final List<DataFile> added = new ArrayList<>();
    final List<DataFile> removed = new ArrayList<>();
    final List<DataFile> changeFiles = new ArrayList<>();
    final List<StructType> schemas = new ArrayList<>();
    final Map<String, Long> transactions = new LinkedHashMap<>();
    final Map<String, String> settings = new LinkedHashMap<>();
    final Map<String, String> properties = new LinkedHashMap<>();
    boolean dataChange = true;
    boolean sparedByVacuum;
    boolean survivesAppends;

    @Nullable
    TableSnapshot restored;

    @Nullable
    Map<String, String> checkedConstraints;

    private Commit(String operation) {
        this.operation = operation;
    }

    /** @param operation its name in the history, such as {@code WRITE} or {@code OPTIMIZE} */
    public static Commit of(String operation) {
        return new Commit(operation);
    }

    public static Commit none() {
        return new Commit("");
    }

    @CanIgnoreReturnValue
    public Commit parameter(String name, String value) {
        parameters.put(name, value);
        return this;
    }

    /** Adds to a figure in the history. Files, rows and bytes added and removed are counted unasked. */
    @CanIgnoreReturnValue
    public Commit metric(String name, long value) {
        metrics.merge(name, value, Long::sum);
        return this;
    }

    @CanIgnoreReturnValue
    public Commit add(Collection<DataFile> files) {
        added.addAll(files);
        return this;
    }

    /** Adds files, and grows the table's schema to hold theirs. */
    @CanIgnoreReturnValue
    public Commit add(WrittenFiles written) {
        return written.files().isEmpty() ? this : add(written.files()).mergeSchema(written.schema());
    }

    /** Each file must still be live, with the same deletion vector. */
    @CanIgnoreReturnValue
    public Commit remove(Collection<DataFile> files) {
        removed.addAll(files);
        return this;
    }

    /** Adds files of the change data feed. */
    @CanIgnoreReturnValue
    public Commit addChangeFiles(Collection<DataFile> files) {
        changeFiles.addAll(files);
        return this;
    }

    /** False says that rows only move between files, and the commit is refused unless their number stays the same. */
    @CanIgnoreReturnValue
    public Commit dataChange(boolean changesRows) {
        dataChange = changesRows;
        return this;
    }

    /** Sets a {@code txn}. It may go down as well as up; the caller checks the snapshot's value. */
    @CanIgnoreReturnValue
    public Commit transaction(String applicationId, long version) {
        transactions.put(applicationId, version);
        return this;
    }

    /** Changes settings, given as users type them. An empty value restores the default. */
    @CanIgnoreReturnValue
    public Commit settings(Map<String, String> typed) {
        settings.putAll(typed);
        return this;
    }

    /** Sets a table property that is no setting. An empty value removes it. */
    @CanIgnoreReturnValue
    public Commit property(String key, String value) {
        properties.put(key, value);
        return this;
    }

    @CanIgnoreReturnValue
    public Commit mergeSchema(StructType schema) {
        schemas.add(schema);
        return this;
    }

    /** Says that vacuum has other grounds to leave the added files alone, so its horizon does not apply to them. */
    @CanIgnoreReturnValue
    public Commit sparedByVacuum() {
        sparedByVacuum = true;
        return this;
    }

    /**
     * Lets a commit that lost a race be tried again as it is, while the files that it removes and the table's metadata
     * are unchanged. It then counts as having come before the winners. Without this, work that takes longer than a
     * stream's commit interval would be planned again for ever.
     */
    @CanIgnoreReturnValue
    public Commit survivesAppends() {
        survivesAppends = true;
        return this;
    }

    /** Says which {@link TableSnapshot#constraints} the added rows passed, so that a newer one is a conflict. */
    @CanIgnoreReturnValue
    public Commit checkedAgainst(Map<String, String> constraints) {
        checkedConstraints = constraints;
        return this;
    }

    public static final ThreadLocal<Attempt> ATTEMPT = new ThreadLocal<>();
    public final List<DataFile> spent = new ArrayList<>();

    @CanIgnoreReturnValue
    public Commit note(Notes notes) {
        parameters.putAll(notes.parameters());
        notes.metrics().forEach(this::metric);
        transactions.putAll(notes.transactions());
        properties.putAll(notes.properties());
        return this;
    }

    static CommitResult run(
            Table table, @Nullable TableDefinition definition, Function<TableSnapshot, Commit> planner) {
        Operation operation = new Operation() {
            Commit commit = none();

            @Override
            public ConflictRule rule() {
                return new ConflictRule(
                        !commit.dataChange && !commit.removed.isEmpty()
                                ? ConflictRule.Effect.MOVES
                                : commit.parameters.containsKey("predicate")
                                        ? ConflictRule.Effect.CHANGES
                                        : ConflictRule.Effect.UPSERTS,
                        commit.survivesAppends
                                ? ConflictRule.AfterLostRace.KEEPS_PLAN
                                : ConflictRule.AfterLostRace.PLANS_AGAIN,
                        commit.sparedByVacuum ? ConflictRule.OldFiles.SPARED : ConflictRule.OldFiles.CONFLICT);
            }

            @Override
            public Holdings holdings() {
                return new Holdings(List.of(), commit.spent, Map.of());
            }

            @Override
            public Map<String, String> settings() {
                return commit.settings;
            }

            @Override
            public Actions plan(Attempt attempt) {
                Attempt outer = ATTEMPT.get();
                ATTEMPT.set(attempt);
                try {
                    commit = planner.apply(attempt.snapshot());
                } finally {
                    ATTEMPT.set(outer);
                }
                if (commit.checkedConstraints != null
                        && !commit.added.isEmpty()
                        && !commit.checkedConstraints
                                .entrySet()
                                .containsAll(attempt.snapshot().constraints().entrySet())) {
                    throw table.conflict("a CHECK constraint was added while the rows were being written");
                }
                return new Actions(
                        commit.added,
                        commit.removed,
                        commit.changeFiles,
                        commit.schemas,
                        new Notes(
                                commit.operation,
                                commit.parameters,
                                commit.metrics,
                                commit.transactions,
                                commit.properties));
            }
        };
        try {
            return definition == null
                    ? operation.commit(table)
                    : operation.commit(table, definition, attempt -> Notes.NONE);
        } catch (io.alluvium.internal.deltalog.CommitOutcomeUnknownException e) {
            throw new CommitOutcomeUnknownException(e.getMessage(), new java.io.IOException(e.getMessage()));
        }
    }
}
