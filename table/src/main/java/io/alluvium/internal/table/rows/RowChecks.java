package io.alluvium.internal.table.rows;

import com.google.common.base.Ascii;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.StringLimits;
import io.alluvium.internal.errors.Problem;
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
import java.util.function.ObjIntConsumer;

/**
 * A table's NOT NULL constraints, which its primary key implies too, its CHECKs and its limits on strings. Rows are
 * judged as they will read back. As in Delta Lake, a CHECK that is null is broken. For one thread.
 */
final class RowChecks {
    private final Partitioning partitioning;
    private final List<ValueRule> rules = new ArrayList<>();
    private final Map<String, RowFilter> checks = new LinkedHashMap<>();

    /** @throws io.alluvium.internal.errors.UsageException for a CHECK that cannot be evaluated */
    RowChecks(TableSnapshot table) {
        partitioning = table.partitioning();
        List<String> key = table.primaryKey().columns();
        StructType schema = new StructType(table.schema().fields().stream()
                .map(field -> key.stream().anyMatch(field.name()::equalsIgnoreCase)
                        ? new Field(field.name(), field.type(), false)
                        : field)
                .toList());
        ValueRule.required(List.of(), schema, partitioning.names()).forEach(rules::add);
        StringLimits.of(table.schemaJson()).forEach(limit -> rules.add(ValueRule.of(limit)));
        partitioning.names().stream()
                .filter(name -> schema.field(schema.indexOf(name)).type() == PrimitiveType.BINARY)
                .forEach(name -> rules.add(ValueRule.binaryPartition(name)));
        table.constraints().forEach((name, sql) -> checks.put(name, constraint(name, sql, table.schema())));
    }

    static RowFilter constraint(String name, String sql, StructType schema) {
        return new SqlPredicate(sql, "constraint delta.constraints." + name).bind(schema);
    }

    /** Reports, rule by rule, the rows that the table must not take. They need no derived columns. */
    void check(StructVector rows, ObjIntConsumer<Problem> report) {
        if (rules.isEmpty() && checks.isEmpty()) {
            return;
        }
        StructVector complete = asReadBack(DerivedColumns.addTo(rows, partitioning));
        rules.forEach(rule -> rule.find(complete, row -> report.accept(rule.problem(), row)));
        checks.forEach((name, filter) -> misses(filter, complete).stream()
                .forEach(row -> report.accept(
                        Problem.of(
                                "the row breaks the constraint %s: CHECK (%s).",
                                name, Ascii.truncate(filter.toString(), 200, "...")),
                        row)));
    }

    /** The rows for which the filter is false or null. */
    static BitSet misses(RowFilter filter, StructVector rows) {
        BitSet misses = filter.matches(rows);
        misses.flip(0, rows.size());
        return misses;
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
}
