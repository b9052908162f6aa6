package io.alluvium.internal.table.rows;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.StringLimits;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.expressions.SqlPredicate;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.partition.DerivedColumns;
import io.alluvium.internal.table.partition.Partitioning;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A table's NOT NULL constraints, which its primary key implies too, its CHECKs and its limits on strings. Rows are
 * judged as they will read back. As in Delta Lake, a CHECK that is null is broken. For one thread.
 */
public final class RowChecks {
    /** @param reason a clause, such as "id is null, but the table has it NOT NULL" */
    public record Violation(int row, String reason) {}

    private final StructType schema;
    private final Partitioning partitioning;
    private final boolean hasRequired;
    private final List<StringLimits.Limit> limits;
    private final List<String> binaryPartitions;
    private final Map<String, RowFilter> checks = new LinkedHashMap<>();

    private RowChecks(TableSnapshot table) {
        List<String> key = table.primaryKey().columns();
        schema = new StructType(table.schema().fields().stream()
                .map(field -> key.stream().anyMatch(field.name()::equalsIgnoreCase)
                        ? new Field(field.name(), field.type(), false)
                        : field)
                .toList());
        partitioning = table.partitioning();
        limits = StringLimits.of(table.schemaJson());
        binaryPartitions = partitioning.names().stream()
                .filter(name -> schema.field(schema.indexOf(name)).type() == PrimitiveType.BINARY)
                .toList();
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
        return !hasRequired && checks.isEmpty() && limits.isEmpty() && binaryPartitions.isEmpty();
    }

    /** The rows that the table must not take, in order, each with its first fault. They need no derived columns. */
    public List<Violation> violations(StructVector rows) {
        if (isEmpty()) {
            return List.of();
        }
        StructVector complete = asReadBack(DerivedColumns.addTo(rows, partitioning));
        SortedMap<Integer, String> reasons = new TreeMap<>();
        RequiredValues.findMissing(
                schema,
                complete,
                (path, row) -> reasons.putIfAbsent(
                        row,
                        path + (isPartition(path) ? " is null or empty" : " is null")
                                + ", but the table has it NOT NULL"));
        for (StringLimits.Limit limit : limits) {
            String reason = String.join(".", limit.path()) + " is too long for the table's " + limit.type();
            StringLengths.findLonger(limit.characters(), limit.path(), rows, row -> reasons.putIfAbsent(row, reason));
        }
        for (String name : binaryPartitions) {
            int column = rows.schema().indexOf(name);
            for (int row = 0; column >= 0 && row < rows.size(); row++) {
                if (rows.child(column) instanceof BytesVector bytes && !Utf8.isWellFormed(bytes.get(row))) {
                    reasons.putIfAbsent(row, name + " is not UTF-8, which a partition value has to be");
                }
            }
        }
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

    /** Delta reads an empty partition value as null. */
    private StructVector asReadBack(StructVector rows) {
        List<Vector> columns = new ArrayList<>(rows.children());
        for (String name : partitioning.names()) {
            int column = rows.schema().indexOf(name);
            if (column >= 0 && columns.get(column) instanceof BytesVector values) {
                Vector nulled = Vector.of(values.type());
                nulled.appendRange(values, 0, rows.size());
                for (int row = 0; row < rows.size(); row++) {
                    if (values.offsets()[row] == values.offsets()[row + 1]) {
                        nulled.markNull(row);
                    }
                }
                columns.set(column, nulled);
            }
        }
        return new StructVector(rows.schema(), columns, rows.size());
    }

    private boolean isPartition(String column) {
        return partitioning.names().stream().anyMatch(column::equalsIgnoreCase);
    }
}
