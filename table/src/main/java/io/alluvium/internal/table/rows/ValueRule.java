package io.alluvium.internal.table.rows;

import com.google.common.base.Utf8;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.StringLimits;
import io.alluvium.internal.errors.Problem;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the values at one place must be, at any depth. It holds only where the struct around them is present.
 *
 * @param path field names, and {@code element}, {@code key} and {@code value}
 * @param fault follows the path in a sentence
 * @param broken gives the positions that break the rule
 */
record ValueRule(List<String> path, String fault, Function<Vector, BitSet> broken) {
    /** The NOT NULLs inside a type. A map's keys cannot be null, and need none. */
    static Stream<ValueRule> required(List<String> path, DataType type, List<String> partitions) {
        return type.children().stream().flatMap(field -> {
            List<String> inner =
                    Stream.concat(path.stream(), Stream.of(field.name())).toList();
            boolean isPartition = path.isEmpty() && partitions.stream().anyMatch(field.name()::equalsIgnoreCase);
            ValueRule own = new ValueRule(
                    inner,
                    (isPartition ? "is null or empty" : "is null") + ", but the table has it NOT NULL",
                    Vector::nulls);
            boolean isFree =
                    field.nullable() || (type instanceof MapType && field.name().equals("key"));
            return Stream.concat(isFree ? Stream.empty() : Stream.of(own), required(inner, field.type(), partitions));
        });
    }

    /** {@code VARCHAR(n)} and {@code CHAR(n)} count characters, not bytes. */
    static ValueRule of(StringLimits.Limit limit) {
        return onBytes(limit.path(), "is too long for the table's " + limit.type(), (strings, row) -> {
            int start = strings.offsets()[row];
            int end = strings.offsets()[row + 1];
            return end - start > limit.characters()
                    && IntStream.range(start, end)
                                    .filter(at -> (strings.data()[at] & 0xC0) != 0x80)
                                    .count()
                            > limit.characters();
        });
    }

    static ValueRule binaryPartition(String column) {
        return onBytes(
                List.of(column),
                "is not UTF-8, which a partition value has to be",
                (bytes, row) -> !Utf8.isWellFormed(bytes.get(row)));
    }

    /** Reports each row that breaks it. A field that the rows lack is null. */
    void find(StructVector rows, IntConsumer report) {
        find(path, rows, report);
    }

    Problem problem() {
        return Problem.of("%s %s.", String.join(".", path), fault);
    }

    private void find(List<String> rest, Vector values, IntConsumer report) {
        if (rest.isEmpty()) {
            broken.apply(values).stream().forEach(report);
        } else if (values instanceof ListVector list) {
            // A map's elements are structs of a key and a value, so they take that step of the path.
            find(
                    list.type() instanceof MapType ? rest : rest.subList(1, rest.size()),
                    list.elements(),
                    element -> report.accept(rowOf(list, element)));
        } else if (values instanceof StructVector struct) {
            int index = struct.schema().indexOf(rest.get(0));
            find(rest.subList(1, rest.size()), index < 0 ? nulls(struct.size()) : struct.child(index), row -> {
                if (!struct.isNull(row)) {
                    report.accept(row);
                }
            });
        }
    }

    private interface BytesTest {
        boolean fails(BytesVector values, int row);
    }

    private static ValueRule onBytes(List<String> path, String fault, BytesTest test) {
        return new ValueRule(path, fault, values -> {
            BitSet broken = new BitSet();
            for (int row = 0; values instanceof BytesVector bytes && row < bytes.size(); row++) {
                broken.set(row, test.fails(bytes, row));
            }
            return broken;
        });
    }

    private static Vector nulls(int count) {
        Vector nulls = Vector.of(PrimitiveType.BOOLEAN);
        nulls.appendNulls(count);
        return nulls;
    }

    /** The last row that starts at or before the element. Empty lists share their start with the next. */
    private static int rowOf(ListVector list, int element) {
        int low = 0;
        int high = list.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (list.offsets()[middle] <= element) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }
}
