package io.alluvium.internal.table.rows;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.skipping.Pruner;
import java.util.HashSet;
import java.util.Set;

/**
 * Keeps a commit from adding a CHECK that rows of the table break. One instance serves all attempts of a commit, so
 * that after a lost race only the rival's files are read. The commit's own rows are its writer's to check.
 */
public final class NewConstraints {
    private record Passed(String sql, String file, long deletedRows) {}

    private final Set<Passed> passed = new HashSet<>();

    public void check(TableSnapshot before, TableSnapshot after) {
        after.constraints().forEach((name, sql) -> {
            if (before.version() < 0 || !sql.equals(before.constraints().get(name))) {
                RowFilter filter = RowChecks.constraint(name, sql, after.schema());
                long broken = after.files().stream()
                        .filter(file -> before.file(file.id()).isPresent())
                        .mapToLong(file -> countBroken(after, file, filter))
                        .sum();
                if (broken > 0) {
                    String location = after.table().location().toString();
                    throw new AlluviumException(Problem.of(
                                    "Cannot add the constraint %s to %s: (%s) is false or null for %s of its rows.",
                                    name, location, sql, broken)
                            .remedy(
                                    "Change the constraint, or first delete them with: %s",
                                    Command.of("delete", location, Option.WHERE, "(" + sql + ") IS NOT TRUE")));
                }
            }
        });
    }

    /** How many of a file's live rows the filter is false or null for. */
    public long countBroken(TableSnapshot snapshot, DataFile file, RowFilter filter) {
        Passed key = new Passed(filter.toString(), file.id(), file.deletedRows());
        if (passed.contains(key) || Pruner.of(filter).matchesAll(file)) {
            return 0;
        }
        long broken = 0;
        try (TableReader reader = TableReader.open(snapshot, FileSlice.of(file), filter.columns())) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                broken += filter.misses(rows).cardinality();
            }
        }
        if (broken == 0) {
            passed.add(key);
        }
        return broken;
    }
}
