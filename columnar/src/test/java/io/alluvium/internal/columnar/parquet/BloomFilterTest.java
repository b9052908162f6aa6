package io.alluvium.internal.columnar.parquet;

import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BloomFilterTest {
    private static final WriteOptions FILTERED = WriteOptions.COLUMNSTORE.withBloomColumns(List.of("C"));

    @AutoClose
    private final TestFiles files = new TestFiles();

    BloomFilterTest() throws IOException {}

    static Stream<Arguments> types() {
        return Stream.of(
                type(INTEGER, number -> -number),
                type(LONG, number -> (long) number << 33),
                type(STRING, number -> "é" + number),
                type(new DecimalType(12, 2), number -> BigDecimal.valueOf(number, 2)),
                type(new DecimalType(30, 2), number -> BigDecimal.valueOf(-number, 2)));
    }

    private static Arguments type(DataType type, IntFunction<Object> value) {
        return Arguments.of(type, value);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("types")
    void stockParquetAndWeFindEveryValueAndFewOthers(DataType type, IntFunction<Object> value) throws IOException {
        StructVector rows = TestFiles.column(
                type, IntStream.range(0, 6000).mapToObj(row -> row % 2 == 0 ? value.apply(row) : null));
        Vector sought =
                TestFiles.column(type, IntStream.range(0, 6000).mapToObj(value)).child(0);
        TestFiles.Written file = files.write(rows, FILTERED, rows.size());

        var stock = stockFilter(file.path());
        int mistakes = 0;
        try (RowgroupFileReader reader = file.open()) {
            BloomFilter ours = reader.bloomFilter(0, List.of("c"), type).orElseThrow();
            for (int row = 0; row < sought.size(); row++) {
                boolean found = stock.findHash(stock.hash(stored(sought, row)));
                assertThat(ours.mayContain(sought, row)).isEqualTo(found);
                assertThat(found || row % 2 == 1).isTrue();
                mistakes += found ? row % 2 : 0;
            }
        }
        assertThat(mistakes).isLessThan(45);
    }

    @Test
    void aFilterIsSizedByItsDistinctValuesAndNotByItsRows() throws IOException {
        assertThat(filterBytes(Stream.generate(() -> null))).isEqualTo(32);
        assertThat(filterBytes(Stream.iterate(0L, last -> (last + 1) % 100))).isEqualTo(256);
        assertThat(filterBytes(Stream.iterate(0L, last -> last + 1))).isEqualTo(128 << 10);
    }

    @Test
    void floatsGetNoFilter() throws IOException {
        assertThat(stockFilter(files.write(TestFiles.column(DOUBLE, Stream.of(-0.0)), FILTERED, 1)
                        .path()))
                .isNull();
    }

    @Test
    void anotherEnginesFilterIsUsedOnlyWhereItHashedTheSameBytes() throws IOException {
        Path path = StockWriter.rewrite(
                files.write(TestFiles.column(
                                LONG, Stream.iterate(0L, last -> last + 2).limit(100)))
                        .path(),
                files.newPath(),
                options -> options.withDictionaryEncoding(false).withBloomFilterNDV("c", 1000));
        Vector sought = TestFiles.column(LONG, Stream.of(4L, 5L)).child(0);

        try (RowgroupFileReader reader = RowgroupFileReader.open(new LocalInputFile(path))) {
            BloomFilter filter = reader.bloomFilter(0, List.of("c"), LONG).orElseThrow();
            assertThat(filter.mayContain(sought, 0)).isTrue();
            assertThat(filter.mayContain(sought, 1)).isFalse();
            assertThat(reader.bloomFilter(0, List.of("c"), new DecimalType(22, 2)))
                    .isEmpty();
        }
    }

    private int filterBytes(Stream<Long> values) throws IOException {
        StructVector rows = TestFiles.column(LONG, values.limit(100_000));
        return stockFilter(files.write(rows, FILTERED, rows.size()).path()).getBitsetSize();
    }

    private static org.apache.parquet.column.values.bloomfilter.BloomFilter stockFilter(Path path) throws IOException {
        try (ParquetFileReader reader = StockReader.open(path, FilterCompat.NOOP)) {
            return reader.readBloomFilter(
                    reader.getRowGroups().get(0).getColumns().get(0));
        }
    }

    private static Object stored(Vector values, int row) {
        if (values instanceof BytesVector bytes) {
            return Binary.fromConstantByteArray(bytes.get(row));
        }
        return values instanceof IntVector ints ? (Object) ints.get(row) : (Object) ((LongVector) values).get(row);
    }
}
