package io.alluvium.internal.sink.commit;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rows.RowChecks;
import java.util.List;

/** Checks written files against the constraints that the table has gained since their rows were checked. */
final class LateConstraints {
    private LateConstraints() {}

    static void check(TableSnapshot snapshot, List<CheckedChanges> parts) {
        parts.stream()
                .filter(part -> !part.constraints()
                        .entrySet()
                        .containsAll(snapshot.constraints().entrySet()))
                .flatMap(part -> part.changes().upserts().stream())
                .flatMap(written -> written.files().stream())
                .forEach(file -> check(snapshot, file));
    }

    private static void check(TableSnapshot snapshot, DataFile file) {
        RowChecks checks = RowChecks.of(snapshot);
        try (TableReader reader = TableReader.open(snapshot, file)) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                List<RowChecks.Violation> violations = checks.violations(rows);
                if (!violations.isEmpty()) {
                    throw new AlluviumException(
                            "A constraint was added to " + snapshot.table().location()
                                    + " while a row was waiting for its commit, and "
                                    + violations.get(0).reason()
                                    + ". Drop the constraint, and restore the last checkpoint.");
                }
            }
        }
    }
}
