package io.alluvium.internal.table.predicate;

import com.google.common.base.Ascii;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.partition.DerivedColumns;
import io.alluvium.internal.table.partition.Partitioning;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A table's NOT NULL constraints, which its primary key implies too, and its CHECKs. As in Delta Lake, a CHECK that is
 * null is broken. For one thread.
 */
public final class RowChecks {
    /** @param reason a clause, such as "id is null, but the table has it NOT NULL" */
    public record Violation(int row, String reason) {}

    private final StructType schema;
    private final Partitioning partitioning;
    private final boolean hasRequired;
    private final Map<String, RowFilter> checks = new LinkedHashMap<>();

    private RowChecks(TableSnapshot table) {
        List<String> key = table.primaryKey().columns();
        schema = new StructType(table.schema().fields().stream()
                .map(field -> key.stream().anyMatch(field.name()::equalsIgnoreCase)
                        ? new Field(field.name(), field.type(), false)
                        : field)
                .toList());
        partitioning = table.partitioning();
        hasRequired = RequiredValues.anyIn(schema);
        table.constraints().forEach((name, sql) -> checks.put(name, constraint(name, sql, table.schema())));
    }

    /** @throws io.alluvium.internal.errors.UsageException for a CHECK that cannot be evaluated */
    public static RowChecks of(TableSnapshot table) {
        return new RowChecks(table);
    }

    static RowFilter constraint(String name, String sql, StructType schema) {
        return new SqlPredicate(sql, "constraint delta.constraints." + name).bind(schema);
    }

    /** Whether every row passes. */
    public boolean isEmpty() {
        return !hasRequired && checks.isEmpty();
    }

    /** The rows that the table must not take, in order, each with its first fault. They need no derived columns. */
    public List<Violation> violations(StructVector rows) {
        if (isEmpty()) {
            return List.of();
        }
        StructVector complete = DerivedColumns.addTo(rows, partitioning);
        SortedMap<Integer, String> reasons = new TreeMap<>();
        RequiredValues.findMissing(
                schema,
                complete,
                (path, row) -> reasons.putIfAbsent(row, path + " is null, but the table has it NOT NULL"));
        checks.forEach((name, filter) -> {
            BitSet broken = filter.matches(complete);
            broken.flip(0, rows.size());
            String reason = "the row breaks the constraint " + name + ": CHECK ("
                    + Ascii.truncate(filter.toString(), 200, "...") + ")";
            broken.stream().forEach(row -> reasons.putIfAbsent(row, reason));
        });
        return reasons.entrySet().stream()
                .map(entry -> new Violation(entry.getKey(), entry.getValue()))
                .toList();
    }
}
