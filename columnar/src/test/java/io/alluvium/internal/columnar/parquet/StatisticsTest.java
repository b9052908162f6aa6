package io.alluvium.internal.columnar.parquet;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.filter2.predicate.FilterApi.binaryColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.doubleColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.eq;
import static org.apache.parquet.filter2.predicate.FilterApi.floatColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.gt;
import static org.apache.parquet.filter2.predicate.FilterApi.longColumn;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;

class StatisticsTest {
    @Property(seed = "4", tries = 60, shrinking = ShrinkingMode.OFF)
    void aFilesStatisticsDescribeItsValues(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        StructVector rows = RandomRows.rows(random, RandomRows.ALL_TYPES, random.nextInt(1, 300));
        try (TestFiles files = new TestFiles()) {
            List<ColumnStatistics> columns = files.write(rows, new WriteOptions(1, 30, true), 100)
                    .statistics()
                    .columns();

            // The struct counts as its two fields, and the array and the map do not count.
            assertThat(columns).hasSize(rows.schema().size() - 1);
            for (ColumnStatistics column : columns) {
                Vector vector = rows;
                for (String name : column.path()) {
                    StructVector struct = (StructVector) vector;
                    vector = struct.child(struct.schema().indexOf(name));
                }
                assertDescribes(column, vector);
            }
        }
    }

    @Property(seed = "5", tries = 80, shrinking = ShrinkingMode.OFF)
    void skippingRowgroupsAndPagesLosesNoMatchingRow(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        DataType type = List.of(LONG, FLOAT, DOUBLE, STRING, BINARY).get(random.nextInt(5));
        StructVector rows = RandomRows.rows(random, StructType.of(Field.nullable("c", type)), 300);
        List<List<Object>> all = Rows.toList(rows);
        try (TestFiles files = new TestFiles()) {
            TestFiles.Written file = files.write(rows, new WriteOptions(0, random.nextInt(1, 20), true), 100);
            for (int probe = 0; probe < 5; probe++) {
                List<Object> sought = all.get(random.nextInt(all.size()));
                List<List<Object>> kept = StockReader.read(file.path(), FilterCompat.get(equalTo(type, sought.get(0))));

                assertThat(kept.stream().filter(sought::equals))
                        .hasSameSizeAs(all.stream().filter(sought::equals).toList());
            }
        }
    }

    @Test
    void thePageIndexLeadsAReaderToOnePage() throws IOException {
        StructVector rows = column(LONG, LongStream.range(0, 100_000).boxed().toArray());

        assertThat(find(rows, eq(longColumn("c"), 40_000L))).hasSize(WriteOptions.COLUMNSTORE.pageRows());
    }

    @Test
    void aSegmentWithNaNHasNoBoundsAndIsNeverSkipped() throws IOException {
        StructVector rows = column(DOUBLE, 1.0, Double.NaN, 300.0);

        assertThat(statistics(rows)).isEqualTo(new ColumnStatistics(List.of("c"), DOUBLE, 0, null, null, true));
        assertThat(find(rows, gt(doubleColumn("c"), 1000.0))).contains(List.of(Double.NaN));
    }

    @Test
    void infinityIsABoundLikeAnyOther() throws IOException {
        StructVector rows = column(DOUBLE, Double.POSITIVE_INFINITY);

        assertThat(statistics(rows).max()).isEqualTo(Double.POSITIVE_INFINITY);
        assertThat(find(rows, gt(doubleColumn("c"), 1000.0))).hasSize(1);
    }

    @Test
    void aSearchForZeroFindsNegativeZero() throws IOException {
        StructVector rows = column(DOUBLE, -0.0, -0.0, -0.0, -0.0);

        assertThat(find(rows, eq(doubleColumn("c"), 0.0))).hasSize(4);
        assertThat(statistics(column(FLOAT, 0f))).extracting("min", "max").containsExactly(-0f, 0f);
    }

    @Test
    void timestampBoundsKeepTheirMicroseconds() throws IOException {
        Instant time = Instant.parse("2026-01-01T10:00:00.000900Z");

        assertThat(statistics(column(TIMESTAMP, time)).max()).isEqualTo(time);
    }

    @Test
    void stringsAreOrderedByTheirBytesAndNotAsJavaOrdersThem() throws IOException {
        String emoji = Character.toString(0x1F600);

        assertThat(statistics(column(STRING, emoji, "\uFFFD")))
                .extracting("min", "max")
                .containsExactly("\uFFFD", emoji);
    }

    @Test
    void theBoundsOfAHugeStringAreShortAndEndOnWholeCharacters() throws IOException {
        StructVector rows =
                column(STRING, "a".repeat(62) + Character.toString(0x1F600).repeat(250_000));

        assertThat(statistics(rows)).extracting("min", "max").containsExactly("a".repeat(62), "a".repeat(61) + "b");
    }

    @Test
    void aLongValueThatNothingShortCanExceedHasNoBounds() throws IOException {
        byte[] highest = new byte[100];
        Arrays.fill(highest, (byte) 0xFF);

        assertThat(statistics(column(BINARY, (Object) highest)).max()).isNull();
        assertThat(statistics(column(STRING, Character.toString(0x10FFFF).repeat(50)))
                        .max())
                .isNull();
    }

    private static void assertDescribes(ColumnStatistics column, Vector vector) {
        List<Object> values = IntStream.range(0, vector.size())
                .mapToObj(row -> Values.get(vector, row))
                .filter(Objects::nonNull)
                .sorted(StatisticsTest::compare)
                .toList();
        assertThat(column.nullCount()).isEqualTo(vector.size() - values.size());
        assertThat(column.hasNaN()).isEqualTo(values.contains(Double.NaN) || values.contains(Float.NaN));
        if (values.isEmpty() || column.hasNaN()) {
            assertThat(column).extracting("min", "max").containsOnlyNulls();
            return;
        }
        int mayBeLooser = column.type() == STRING || column.type() == BINARY ? Integer.MAX_VALUE : 0;
        assertThat(compare(values.get(0), column.min())).isBetween(0, mayBeLooser);
        assertThat(compare(column.max(), values.get(values.size() - 1))).isBetween(0, mayBeLooser);
    }

    @SuppressWarnings("unchecked")
    private static int compare(Object left, Object right) {
        if (left instanceof String text) {
            return Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8));
        }
        if (left instanceof Float || left instanceof Double) {
            // Adding zero makes the two zeros one.
            return Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
        }
        return left instanceof byte[] bytes
                ? Arrays.compareUnsigned(bytes, (byte[]) right)
                : ((Comparable<Object>) left).compareTo(right);
    }

    private static FilterPredicate equalTo(DataType type, Object value) {
        if (type == LONG) {
            return eq(longColumn("c"), (Long) value);
        }
        if (type == FLOAT || type == DOUBLE) {
            return type == FLOAT ? eq(floatColumn("c"), (Float) value) : eq(doubleColumn("c"), (Double) value);
        }
        Binary bytes = value instanceof ByteBuffer buffer ? Binary.fromConstantByteBuffer(buffer) : null;
        return eq(binaryColumn("c"), value instanceof String text ? Binary.fromString(text) : bytes);
    }

    private static StructVector column(DataType type, Object... values) {
        return TestFiles.column(type, Arrays.stream(values));
    }

    private static ColumnStatistics statistics(StructVector rows) throws IOException {
        try (TestFiles files = new TestFiles()) {
            return files.write(rows).statistics().columns().get(0);
        }
    }

    private static List<List<Object>> find(StructVector rows, FilterPredicate predicate) throws IOException {
        try (TestFiles files = new TestFiles()) {
            return StockReader.read(files.write(rows).path(), FilterCompat.get(predicate));
        }
    }
}
