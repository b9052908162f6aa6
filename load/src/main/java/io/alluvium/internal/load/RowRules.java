package io.alluvium.internal.load;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.load.files.BadRecordException;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.partition.DerivedColumns;
import io.alluvium.internal.table.rows.RowChecks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What every loaded row must satisfy: the table's constraints, its key, and the predicate that it replaces. */
final class RowRules {
    private final TableSnapshot table;
    private final RowChecks constraints;
    private final @Nullable RowFilter replaced;

    RowRules(TableSnapshot table, @Nullable RowFilter replaced) {
        this.table = table;
        this.replaced = replaced;
        constraints = RowChecks.of(table);
    }

    void check(Batch batch) {
        StructVector rows = batch.rows();
        List<RowChecks.Violation> violations = constraints.violations(rows);
        if (!violations.isEmpty()) {
            throw refusal(batch, violations.get(0).row(), violations.get(0).reason() + ".");
        }
        for (String column : table.primaryKey().columns()) {
            int index = rows.schema().indexOf(column);
            if (index >= 0 && !rows.child(index).nulls().isEmpty()) {
                throw refusal(
                        batch,
                        rows.child(index).nulls().nextSetBit(0),
                        column + " is null, but is part of the primary key.");
            }
        }
        if (replaced != null) {
            int outside = replaced.matches(DerivedColumns.addTo(rows, table.partitioning()))
                    .nextClearBit(0);
            if (outside < rows.size()) {
                throw refusal(
                        batch,
                        outside,
                        "the row does not match --replace-where " + replaced + ", so it would be added"
                                + " to rows that stay. Widen the predicate, or take the row out.");
            }
        }
    }

    private static BadRecordException refusal(Batch batch, int row, String reason) {
        return new BadRecordException(batch.places().apply(row), reason);
    }
}
