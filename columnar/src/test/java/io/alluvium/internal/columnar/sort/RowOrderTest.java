package io.alluvium.internal.columnar.sort;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class RowOrderTest {
    @Property(seed = "1", tries = 150, shrinking = ShrinkingMode.OFF)
    void rowsOfEveryTypeSortAsTheirValuesDoAndEqualOnesKeepTheirOrder(@ForAll long seed) {
        Random random = new Random(seed);
        StructVector rows = RandomRows.rows(random, RandomRows.ALL_TYPES, 1 + random.nextInt(200));
        List<SortKey> keys = new ArrayList<>(SortKey.all(rows.schema()));
        Collections.shuffle(keys, random);
        keys.subList(1 + random.nextInt(3), keys.size()).clear();
        Comparator<Integer> byValues = SortKey.columns(keys, rows).stream()
                .map(column -> (Comparator<Integer>) (left, right) -> compare(column, left, right))
                .reduce(Comparator::thenComparing)
                .orElseThrow();

        RowOrder order = RowOrder.sorted(rows, keys);

        assertThat(IntStream.range(0, rows.size()).map(order::source))
                .isEqualTo(
                        IntStream.range(0, rows.size()).boxed().sorted(byValues).toList());
    }

    @Property(seed = "2", tries = 50, shrinking = ShrinkingMode.OFF)
    void bytesWithLongCommonBeginningsSortByWhatFollows(@ForAll long seed) {
        Random random = new Random(seed);
        BytesVector column = (BytesVector) Vector.of(PrimitiveType.BINARY);
        for (int row = 0; row < 300; row++) {
            // Zeros, which a shorter value is padded with, and one other byte anywhere.
            byte[] value = new byte[random.nextInt(90)];
            if (value.length > 0 && random.nextBoolean()) {
                value[random.nextInt(value.length)] = (byte) (random.nextBoolean() ? 1 : 0xff);
            }
            Values.append(column, row % 50 == 0 ? null : value);
        }

        assertThat(IntStream.of(MergeSort.sort(List.of(column))))
                .isEqualTo(IntStream.range(0, column.size())
                        .boxed()
                        .sorted((left, right) -> compare(column, left, right))
                        .toList());
    }

    private static int compare(Vector column, int leftRow, int rightRow) {
        Object left = Values.get(column, leftRow);
        Object right = Values.get(column, rightRow);
        if (left == null || right == null) {
            return Boolean.compare(left != null, right != null);
        }
        if (left instanceof BigDecimal decimal) {
            return decimal.compareTo((BigDecimal) right);
        }
        if (column instanceof BytesVector bytes) {
            return Arrays.compareUnsigned(bytes.get(leftRow), bytes.get(rightRow));
        }
        if (left instanceof Float || left instanceof Double) {
            return Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
        }
        return Long.compare(number(left), number(right));
    }

    private static long number(Object value) {
        if (value instanceof LocalDateTime time) {
            return Values.micros(time.toInstant(ZoneOffset.UTC));
        }
        if (value instanceof Instant time) {
            return Values.micros(time);
        }
        if (value instanceof LocalDate date) {
            return date.toEpochDay();
        }
        return value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue();
    }
}
