package io.alluvium.internal.columnar.parquet;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OtherEnginesTest {
    private static final List<String> CODECS = List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW");

    @Property(seed = "3", tries = 150, shrinking = ShrinkingMode.OFF)
    void everyPageVersionEncodingAndCodecOfStockParquetIsRead(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        StructVector rows = RandomRows.rows(random, RandomRows.schema(random), random.nextInt(1, 700));
        try (TestFiles files = new TestFiles()) {
            Path theirs = StockWriter.rewrite(
                    files.write(rows).path(),
                    files.newPath(),
                    options -> options.withWriterVersion(
                                    random.nextBoolean() ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
                            .withCompressionCodec(
                                    CompressionCodecName.valueOf(CODECS.get(random.nextInt(CODECS.size()))))
                            .withDictionaryEncoding(random.nextBoolean())
                            .withDictionaryPageSize(random.nextInt(64, 2000))
                            .withByteStreamSplitEncoding(random.nextBoolean())
                            .withPageRowCountLimit(random.nextInt(10, 500))
                            .withRowGroupRowCountLimit(random.nextInt(200, 800)));

            assertThat(TestFiles.read(theirs)).isEqualTo(Rows.toList(rows));
        }
    }

    @Test
    void timestampsOfEveryUnitBecomeMicroseconds(@TempDir Path folder) throws IOException {
        byte[] int96 = ByteBuffer.allocate(12)
                .order(LITTLE_ENDIAN)
                .putLong(86_399_999_999_000L)
                .putInt(2_440_587)
                .array();
        Path file = StockWriter.write(
                folder.resolve("t"),
                """
                required int96 legacy;
                required int64 millis (TIMESTAMP_MILLIS);
                required int64 nanos (TIMESTAMP(NANOS,false));""",
                row -> row.append("legacy", Binary.fromConstantByteArray(int96))
                        .append("millis", -1L)
                        .append("nanos", -2000L));

        assertThat(TestFiles.read(file))
                .containsExactly(List.of(
                        Instant.parse("1969-12-31T23:59:59.999999Z"),
                        Instant.parse("1969-12-31T23:59:59.999Z"),
                        LocalDateTime.parse("1969-12-31T23:59:59.999998")));
    }

    @Test
    void nanosecondsThatATimestampWouldLoseAreRefused(@TempDir Path folder) throws IOException {
        Path file = StockWriter.write(
                folder.resolve("t"), "required int64 at (TIMESTAMP(NANOS,true));", row -> row.append("at", 1500L));

        assertThatThrownBy(() -> TestFiles.read(file))
                .hasMessageContaining("Column at holds 1970-01-01T00:00:00.000001500Z");
    }

    @Test
    void soAreThoseOfTheOldLayout(@TempDir Path folder) throws IOException {
        byte[] int96 = ByteBuffer.allocate(12)
                .order(LITTLE_ENDIAN)
                .putLong(1500)
                .putInt(2_440_588)
                .array();
        Path file = StockWriter.write(
                folder.resolve("t"),
                "required int96 at;",
                row -> row.append("at", Binary.fromConstantByteArray(int96)));
        assertThatThrownBy(() -> TestFiles.read(file))
                .hasMessageContaining("Column at holds 1970-01-01T00:00:00.000001500Z");
    }

    @ParameterizedTest
    @CsvSource({
        "3C00, 1",
        "C100, -2.5",
        "7BFF, 65504",
        "0001, 5.9604645E-8",
        "8000, -0.0",
        "FC00, -Infinity",
        "7E00, NaN"
    })
    void aHalfFloatIsAFloat(String bits, float value, @TempDir Path folder) throws IOException {
        byte[] half = ByteBuffer.allocate(2)
                .order(LITTLE_ENDIAN)
                .putShort((short) Integer.parseInt(bits, 16))
                .array();
        Path file = StockWriter.write(
                folder.resolve("t"),
                "required fixed_len_byte_array(2) h (FLOAT16);",
                row -> row.append("h", Binary.fromConstantByteArray(half)));
        assertThat(TestFiles.read(file)).containsExactly(List.of(value));
    }

    @Test
    void aTimeOfDayHasItsUnitAndIsReadInTheColumns(@TempDir Path folder) throws IOException {
        Path path = StockWriter.write(
                folder.resolve("t"),
                "required int32 coarse (TIME_MILLIS); repeated int64 fine (TIME(NANOS,false));",
                row -> row.append("coarse", 34_200_000).append("fine", 1000L));
        Field coarse = Field.nullable("coarse", PrimitiveType.LONG).withUnit(Unit.TIME_MICROS);
        Field fine =
                Field.nullable("fine", new ArrayType(PrimitiveType.LONG, true)).withUnit(Unit.TIME_MICROS);
        try (RowgroupFileReader file = RowgroupFileReader.open(new LocalInputFile(path))) {
            assertThat(file.schema().fields()).map(Field::unit).containsExactly(Unit.TIME_MILLIS, Unit.TIME_NANOS);
            assertThat(TestFiles.read(file, StructType.of(coarse, fine)))
                    .containsExactly(List.of(34_200_000_000L, List.of(1L)));
            assertThatThrownBy(() -> TestFiles.read(file, StructType.of(fine.withUnit(Unit.TIME_MILLIS))))
                    .hasMessageContaining("fine holds 1000 as time-nanos");
        }
    }

    @Test
    void theNullTypeHasNoTypeAndReadsAsAny(@TempDir Path folder) throws IOException {
        Path path = StockWriter.write(
                folder.resolve("t"),
                """
                required int64 id;
                optional int32 n (UNKNOWN);
                optional group l (LIST) { repeated group list { optional int32 element (UNKNOWN); } }""",
                row -> row.append("id", 1L).addGroup("l").addGroup("list"));
        StructType wanted = StructType.of(
                Field.nullable("n", StructType.of(Field.nullable("x", PrimitiveType.STRING))),
                Field.nullable("l", new ArrayType(PrimitiveType.STRING, true)));
        try (RowgroupFileReader file = RowgroupFileReader.open(new LocalInputFile(path))) {
            assertThat(file.typedSchema().names()).containsExactly("id");
            assertThat(TestFiles.read(file, wanted))
                    .containsExactly(Arrays.asList(null, Collections.singletonList(null)));
        }
    }

    @Test
    void boundsCountOnlyIfTheFooterSaysHowTheyAreOrdered(@TempDir Path folder) throws IOException {
        Path path = StockWriter.write(folder.resolve("t"), "required int64 id;", row -> row.append("id", 7L));
        try (RowgroupFileReader file = RowgroupFileReader.open(new LocalInputFile(path))) {
            assertThat(file.statistics(0).get(0).max()).isEqualTo(7L);
            file.footer().metadata().unsetColumn_orders();
            assertThat(file.statistics(0).get(0).max()).isNull();
        }
    }

    @Test
    void decimalsOfEveryLayoutKeepTheirSign(@TempDir Path folder) throws IOException {
        Binary minusTwo = Binary.fromConstantByteArray(new byte[] {-1, -1, -1, -1, -1, -1, -1, -1, -2});
        Path file = StockWriter.write(
                folder.resolve("t"),
                """
                required int64 a (DECIMAL(5,1));
                required fixed_len_byte_array(9) b (DECIMAL(9,1));
                required fixed_len_byte_array(9) c (DECIMAL(18,1));
                required fixed_len_byte_array(9) d (DECIMAL(20,1));
                required binary e (DECIMAL(38,1));""",
                row -> row.append("a", -2L)
                        .append("b", minusTwo)
                        .append("c", minusTwo)
                        .append("d", minusTwo)
                        .append("e", Binary.fromConstantByteArray(new byte[] {-2})));

        assertThat(TestFiles.read(file).get(0)).hasSize(5).containsOnly(new BigDecimal("-0.2"));
    }

    @Test
    void unsignedNumbersGetTheNextWiderType(@TempDir Path folder) throws IOException {
        Path file = StockWriter.write(
                folder.resolve("t"),
                "required int32 a (UINT_8); required int32 b (UINT_16); required int32 c (UINT_32);"
                        + " required int64 d (UINT_64);",
                row -> row.append("a", 255).append("b", 65_535).append("c", -1).append("d", -1L));

        assertThat(TestFiles.read(file))
                .containsExactly(List.of((short) 255, 65_535, 4_294_967_295L, new BigDecimal("18446744073709551615")));
    }

    @Test
    void olderSpellingsOfListsAndMapsAreRead(@TempDir Path folder) throws IOException {
        Path file = StockWriter.write(
                folder.resolve("t"),
                """
                repeated int32 bare;
                optional group two_level (LIST) { repeated int32 array; }
                optional group of_structs (LIST) { repeated group array { required int32 x; } }
                optional group hive (LIST) { repeated group bag { optional int32 array_element; } }
                optional group old_map (MAP_KEY_VALUE) {
                  repeated group map { required binary k (UTF8); optional int32 v; }
                }""",
                row -> {
                    row.append("bare", 1).append("bare", 2);
                    row.addGroup("two_level").append("array", 3).append("array", 4);
                    row.addGroup("of_structs").addGroup("array").append("x", 5);
                    row.addGroup("hive").addGroup("bag").append("array_element", 6);
                    row.addGroup("old_map").addGroup("map").append("k", "a").append("v", 7);
                },
                row -> row.addGroup("two_level"));

        assertThat(TestFiles.read(file))
                .containsExactly(
                        List.of(List.of(1, 2), List.of(3, 4), List.of(List.of(5)), List.of(6), Map.of("a", 7)),
                        Arrays.asList(List.of(), List.of(), null, null, null));
    }

    @Test
    void aDecimalTooWideForDeltaIsRefusedByName(@TempDir Path folder) throws IOException {
        Path path = StockWriter.write(folder.resolve("t"), "optional binary price (DECIMAL(50,2));", row -> {});

        try (RowgroupFileReader file = RowgroupFileReader.open(new LocalInputFile(path))) {
            assertThatThrownBy(file::schema)
                    .isInstanceOf(AlluviumException.class)
                    .hasMessageContaining("price has decimals of 50 digits");
        }
    }
}
