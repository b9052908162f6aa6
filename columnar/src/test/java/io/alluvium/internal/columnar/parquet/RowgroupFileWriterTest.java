package io.alluvium.internal.columnar.parquet;

import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.apache.parquet.filter2.predicate.FilterApi.eq;
import static org.apache.parquet.filter2.predicate.FilterApi.longColumn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.sun.management.ThreadMXBean;
import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RowgroupFileWriterTest {
    @AutoClose
    private final TestFiles files = new TestFiles();

    RowgroupFileWriterTest() throws IOException {}

    static Stream<Arguments> columns() {
        Random random = new Random(6);
        return Stream.of(
                column("few far-apart numbers", LONG, row -> (row * 7 % 5) << 40, "RLE_DICTIONARY", 5),
                column("one number", LONG, row -> 7L, "RLE_DICTIONARY", 1),
                column("rising numbers", LONG, row -> 1_700_000_000_000L + row * 3, "DELTA_BINARY_PACKED", 0),
                column("narrow numbers", LONG, row -> random.nextLong(1 << 24), "DELTA_BINARY_PACKED", 0),
                column("random numbers", LONG, row -> random.nextLong(), "PLAIN", 0),
                column("random doubles", DOUBLE, row -> random.nextDouble(), "PLAIN", 0),
                column("repeated strings", STRING, row -> "a longer value " + row % 5000, "RLE_DICTIONARY", 5000),
                column("strings of which half repeat", STRING, row -> "session-" + row / 2, "RLE_DICTIONARY", 20_000),
                column(
                        "strings that repeat less",
                        STRING,
                        row -> "session-" + row * 2 / 3,
                        "DELTA_LENGTH_BYTE_ARRAY",
                        0),
                column("unique strings", STRING, row -> "id-" + row, "DELTA_LENGTH_BYTE_ARRAY", 0));
    }

    private static Arguments column(
            String name, DataType type, LongFunction<Object> values, String encoding, int entries) {
        return arguments(
                name, TestFiles.column(type, LongStream.range(0, 40_000).mapToObj(values)), encoding, entries);
    }

    @ParameterizedTest(name = "{0}: {2}")
    @MethodSource("columns")
    void theEncodingFollowsTheValues(String unusedName, StructVector rows, String encoding, int dictionaryEntries)
            throws IOException {
        TestFiles.Written written = files.write(rows);

        try (RowgroupFileReader file = written.open()) {
            assertThat(file.segments(0, true))
                    .singleElement()
                    .extracting("column", "encoding", "codec", "dictionaryEntries", "bytes")
                    .containsExactly("c", encoding, "ZSTD", dictionaryEntries, file.rowgroupBytes(0));
        }
        assertThat(StockReader.read(written.path())).isEqualTo(Rows.toList(rows));
    }

    @Test
    void moreEffortNeverMakesALargerFile() throws IOException {
        StructVector rows =
                TestFiles.column(STRING, new Random(7).ints(20_000).mapToObj(id -> "/orders/" + id + "/items"));
        List<Long> sizes = new ArrayList<>();
        for (WriteOptions options : List.of(WriteOptions.ARCHIVE, WriteOptions.COLUMNSTORE, WriteOptions.NONE)) {
            sizes.add(files.write(rows, options, rows.size()).statistics().bytes());
        }

        assertThat(sizes).isSorted();
        assertThat(sizes.get(1)).isLessThan(sizes.get(2) / 2);
    }

    @Test
    void writingLongArraysTakesLessMemoryThanHoldingThem() throws IOException {
        StructVector rows = new StructVector(StructType.of(Field.nullable("embedding", new ArrayType(FLOAT, true))));
        ListVector embeddings = (ListVector) rows.child(0);
        Random random = new Random(13);
        for (int row = 0; row < 10_000; row++) {
            ((IntVector) embeddings.elements())
                    .append(random.longs(1000, 0, 1 << 30).toArray(), 0, 1000);
            embeddings.endList();
            rows.endRow();
        }
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        long before = threads.getCurrentThreadAllocatedBytes();

        files.write(rows);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rows.usedBytes(0, rows.size()));
    }

    @Test
    void aNullInARequiredFieldIsRefusedRatherThanWrittenAsAValue() {
        StructType point = StructType.of(new Field("x", LONG, false));
        StructVector rows = TestFiles.column(point, Stream.of(null, Arrays.asList((Object) null)));

        assertThatThrownBy(() -> files.write(rows))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContaining("Column c.x is NOT NULL");
    }

    @Test
    void aStructWithoutFieldsIsRefusedByName() {
        StructVector rows = new StructVector(StructType.of(Field.nullable("hollow", StructType.of())));

        assertThatThrownBy(() -> files.write(rows)).hasMessageContaining("hollow, which has no fields");
    }

    @Test
    void copiedRowgroupsKeepTheirRowsAndStatistics() throws IOException {
        StructVector rows = RandomRows.rows(new Random(8), RandomRows.ALL_TYPES, 300);
        TestFiles.Written source = files.write(rows, WriteOptions.COLUMNSTORE, 100);

        TestFiles.Written copy = copyInReverse(source.path());

        List<List<Object>> all = Rows.toList(rows);
        assertThat(StockReader.read(copy.path()))
                .isEqualTo(Stream.of(200, 100, 0)
                        .flatMap(from -> all.subList(from, from + 100).stream())
                        .toList());
        assertThat(copy.statistics().columns())
                .usingRecursiveComparison()
                .isEqualTo(source.statistics().columns());
    }

    @Test
    void copiedRowgroupsKeepTheirPageIndexAndBloomFilters() throws IOException {
        StructVector evenNumbers =
                TestFiles.column(LONG, LongStream.range(0, 3000).mapToObj(row -> 2 * row));
        Path source = StockWriter.rewrite(
                files.write(evenNumbers).path(),
                files.newPath(),
                options -> options.withBloomFilterNDV("c", 10_000)
                        .withPageRowCountLimit(100)
                        .withRowGroupRowCountLimit(1000));

        Path copy = copyInReverse(source).path();

        assertThat(StockReader.read(copy, FilterCompat.get(eq(longColumn("c"), 500L))))
                .hasSize(100)
                .contains(List.of(500L));
        assertThat(StockReader.read(copy, FilterCompat.get(eq(longColumn("c"), 501L))))
                .isEmpty();
    }

    @Test
    void rowgroupsThatAreStoredDifferentlyCannotBeCopied() throws IOException {
        Path millis = StockWriter.write(files.newPath(), "optional int64 c (TIMESTAMP_MILLIS);", row -> {});

        try (RowgroupFileReader source = RowgroupFileReader.open(new LocalInputFile(millis));
                RowgroupFileWriter writer = new RowgroupFileWriter(
                        Files.newOutputStream(files.newPath()), source.schema(), WriteOptions.COLUMNSTORE)) {
            assertThatThrownBy(() -> writer.copy(source, 0)).hasMessageContaining("does not store its rows as");
        }
    }

    private TestFiles.Written copyInReverse(Path path) throws IOException {
        Path target = files.newPath();
        try (RowgroupFileReader source = RowgroupFileReader.open(new LocalInputFile(path));
                RowgroupFileWriter writer =
                        new RowgroupFileWriter(Files.newOutputStream(target), source.schema(), WriteOptions.NONE)) {
            for (int rowgroup = source.rowgroupCount() - 1; rowgroup >= 0; rowgroup--) {
                writer.copy(source, rowgroup);
            }
            return new TestFiles.Written(target, writer.finish());
        }
    }
}
