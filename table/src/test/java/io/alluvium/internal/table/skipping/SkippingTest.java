package io.alluvium.internal.table.skipping;

import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.expressions.Bounds;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SkippingTest {
    private static final String LONG_TEXT = "a".repeat(64);

    private record Domain(DataType type, String... values) {
        String any(Random random) {
            return values[random.nextInt(values.length)];
        }

        @Override
        public String toString() {
            return type.toString();
        }
    }

    static Stream<Domain> domains() {
        return Stream.of(
                new Domain(LONG, "-9223372036854775808", "0", "9007199254740992", "9007199254740993"),
                new Domain(DOUBLE, "NaN", "Infinity", "-Infinity", "-0.0", "0.0", "1", "300"),
                new Domain(FLOAT, "NaN", "0.1", "0.7", "-0.0"),
                new Domain(new DecimalType(25, 2), "-1.01", "0", "12345678901234567890.01", "12345678901234567890.02"),
                new Domain(STRING, "", "a", "\uFFFD", "😀", LONG_TEXT, LONG_TEXT + "😀", LONG_TEXT + "\uFFFD"),
                new Domain(DATE, "0001-01-01", "1969-12-31", "9999-12-31"),
                new Domain(
                        TIMESTAMP, "1969-12-31 23:59:59.9995", "2024-01-01 10:00:00.0005", "2024-01-01 10:00:00.0009"));
    }

    private static String condition(Domain domain, Random random, int depth) {
        String value = "CAST('" + domain.any(random) + "' AS " + domain.type + ")";
        return switch (random.nextInt(depth == 0 ? 5 : 8)) {
            case 0 -> "s.x IS NULL";
            case 1 -> "s.x IN (" + value + ", CAST('" + domain.any(random) + "' AS " + domain.type + "))";
            case 2 -> value + List.of(" < ", " >= ", " <=> ").get(random.nextInt(3)) + "s.x";
            case 3, 4 -> "s.x " + List.of("<", "<=", "=", "<>", ">").get(random.nextInt(5)) + value;
            case 5 -> "NOT (" + condition(domain, random, depth - 1) + ")";
            default ->
                condition(domain, random, depth - 1)
                        + (random.nextBoolean() ? " AND " : " OR ")
                        + condition(domain, random, depth - 1);
        };
    }

    @ParameterizedTest
    @MethodSource("domains")
    void statisticsNeverContradictTheRows(Domain domain, @TempDir Path folder) throws IOException {
        Random random = new Random(7);
        StructType schema = StructType.of(Field.nullable("s", StructType.of(Field.nullable("x", domain.type))));
        Table table = Tables.create(folder, schema);
        int decided = 0;
        for (int files = 0; files < 20; files++) {
            List<List<?>> values = new ArrayList<>();
            for (int row = random.nextInt(3); row >= 0; row--) {
                Object value = random.nextInt(5) == 0 ? null : Bounds.convert(domain.any(random), domain.type);
                values.add(List.of(Collections.singletonList(value)));
            }
            StructVector rows = Rows.of(schema, values.toArray(List<?>[]::new));
            DataFile file = Tables.write(table, rows).files().get(0);
            try (RowgroupFileReader footer = TableReader.openFile(table.snapshot(), file)) {
                for (int tries = 0; tries < 30; tries++) {
                    RowFilter filter = RowFilter.parse(condition(domain, random, 2), schema);
                    int matches = filter.matches(rows).cardinality();
                    boolean skipped = Pruner.of(filter).skips(file).isPresent()
                            || Pruner.of(filter).skips(file, footer, 0).isPresent();
                    assertThat(skipped && matches > 0)
                            .as("%s skips %s", filter, values)
                            .isFalse();
                    assertThat(Pruner.of(filter).matchesAll(file) && matches < rows.size())
                            .as("%s takes all of %s", filter, values)
                            .isFalse();
                    decided += skipped || Pruner.of(filter).matchesAll(file) ? 1 : 0;
                }
            }
        }
        assertThat(decided).isGreaterThan(150);
    }

    @ParameterizedTest(name = "{0} up to {2}: {3}")
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            TIMESTAMP;     "2024-01-01T10:00:00.000Z"; "2024-01-01T10:00:00.000Z"; x > '2024-01-01 10:00:00.0005'; true
            TIMESTAMP;     "2024-01-01T10:00:00.000Z"; "2024-01-01T12:00:00.000+02:00"; x > '2024-01-01 10:00:01'; false
            DOUBLE;        1; 300; isnan(x); true
            DOUBLE;        1; 300; x < 0; false
            DOUBLE;        0.7; 0.7; x = 0.7F; true
            STRING;        "a"; "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\\uFFFD"; x = 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa😀'; true
            STRING;        "a"; "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"; x = 'b'; false
            DECIMAL(20,0); 1; 9007199254740992.0; x = 9007199254740993; true
            LONG;          null; "junk"; x = 5; true
            """)
    void anotherEnginesBoundsAreTrustedOnlyAsFarAsTheyHold(
            String type, String min, String max, String sql, boolean mayMatch) {
        String statistics = "{\"numRecords\":2,\"minValues\":{\"x\":" + min + "},\"maxValues\":{\"x\":" + max + "}}";
        DataFile file = new DataFile("f", Partition.NONE, 1, 1, 2, statistics, Map.of(), null);
        DataType named = type.startsWith("DECIMAL") ? new DecimalType(20, 0) : PrimitiveType.valueOf(type);
        RowFilter filter = RowFilter.parse(sql, StructType.of(Field.nullable("x", named)));
        assertThat(Pruner.of(filter).skips(file).isEmpty()).isEqualTo(mayMatch);
    }

    @Test
    void anyFunctionOfPartitionValuesIsDecidedExactly() {
        StructType schema = StructType.of(Field.nullable("day", DATE), Field.nullable("id", LONG));
        DataFile file = new DataFile("f", new Partition(Map.of("day", "2024-02-29")), 1, 1, 2, null, Map.of(), null);
        assertThat(Pruner.of(RowFilter.parse("month(day) = 3 AND id > 1", schema))
                        .skips(file)
                        .isEmpty())
                .isFalse();
        assertThat(Pruner.of(RowFilter.parse("month(day) = 2 OR id > 1", schema))
                        .matchesAll(file))
                .isTrue();
        assertThat(Pruner.of(RowFilter.parse("month(day) = 2 AND id > 1", schema))
                        .matchesAll(file))
                .isFalse();
        assertThat(Pruner.of(RowFilter.parse("month(day) = 2 AND id > 1", schema))
                        .skips(file)
                        .isEmpty())
                .isTrue();
    }
}
