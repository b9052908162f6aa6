package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.keyindex.KeyIndex;
import io.alluvium.internal.table.keys.KeyDictionary;
import io.alluvium.internal.table.keys.KeyEncoder;
import io.alluvium.internal.table.testing.Tables;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class KeyIndexTest {
    private static final StructType TEXTS = StructType.of(nullable("a", STRING), nullable("b", STRING));

    @Property(seed = "11", tries = 30)
    void keysAreEqualExactlyWhenTheirValuesAre(@ForAll long seed, @ForAll @IntRange(min = 1, max = 3000) int count) {
        Random random = new Random(seed);
        StructVector rows = new StructVector(TEXTS);
        for (int row = 0; row < count; row++) {
            Values.append(rows, asList(text(random), text(random)));
        }
        BytesVector keys = new KeyEncoder().encode(rows.children(), count);
        KeyDictionary dictionary = new KeyDictionary();
        Map<Object, Integer> numbers = new HashMap<>();

        for (int row = 0; row < count; row++) {
            assertThat(dictionary.find(keys, row)).isEqualTo(numbers.getOrDefault(Values.get(rows, row), -1));
            numbers.putIfAbsent(Values.get(rows, row), numbers.size());
            assertThat(dictionary.add(keys, row)).isEqualTo(numbers.get(Values.get(rows, row)));
        }
    }

    @Property(seed = "12", tries = 20)
    void wholeNumbersGetTheSameKeysWithAndWithoutANullBesideThem(@ForAll long seed, @ForAll boolean narrow) {
        Random random = new Random(seed);
        Vector column = Vector.of(narrow ? INTEGER : LONG);
        for (int row = 0; row < 2000; row++) {
            long number = (random.nextLong() >> 58) << random.nextInt(Long.SIZE);
            Values.append(column, narrow ? (Object) (int) number : (Object) number);
        }
        BytesVector keys = new KeyEncoder().encode(List.of(column), column.size());
        column.appendNull();
        BytesVector others = new KeyEncoder().encode(List.of(column), column.size());
        int[] numbers = new KeyDictionary().addAll(keys);

        Map<Object, Integer> expected = new HashMap<>();
        for (int row = 0; row < keys.size(); row++) {
            assertThat(keys.get(row)).isEqualTo(others.get(row));
            expected.putIfAbsent(Values.get(column, row), expected.size());
            assertThat(numbers[row]).isEqualTo(expected.get(Values.get(column, row)));
        }
    }

    @Test
    void theKeysOfOneColumnSortAsItsValuesDo() {
        assertAscending(LONG, null, Long.MIN_VALUE, -1L, 0L, Long.MAX_VALUE);
        assertAscending(DOUBLE, Double.NEGATIVE_INFINITY, -2.0, -1.0, 0.0, 1.5, Double.NaN);
        assertAscending(STRING, null, "", "a", "ab", "\uFFFD", "😀");
        assertAscending(
                new DecimalType(30, 1),
                new BigDecimal("-1e20"),
                new BigDecimal("-0.1"),
                BigDecimal.ZERO,
                BigDecimal.TEN);
    }

    /** Stored runs hold the hashes of these bytes, so a change would hide rows from their keys. */
    @Test
    void theEncodingOfKeysIsThatOfStoredRuns() {
        StructType key = StructType.of(
                nullable("a", STRING),
                nullable("b", INTEGER),
                nullable("c", DOUBLE),
                nullable("d", new DecimalType(20, 1)),
                nullable("e", STRING));

        BytesVector encoded =
                new KeyEncoder().encode(key, Rows.of(key, List.of("a", -2, 1.0, new BigDecimal("0.3"), "e")));

        assertThat(HexFormat.of().formatHex(encoded.get(0)))
                .isEqualTo("010000000161" + "017ffffffffffffffe" + "01bff0000000000000"
                        + "010000001080000000000000000000000000000003" + "0165");
    }

    @Test
    void aRunIndexFindsTheEndsOfTheRangeAndGivesWayWhenAKeyRepeats(@TempDir Path folder) {
        Table table = Tables.create(folder, Tables.IDS);
        KeyColumns columns = KeyColumns.of(new PrimaryKey(List.of("id"), null), Tables.IDS);
        ChangedKeys changed = ChangedKeys.distinct(
                table.snapshot(),
                columns,
                List.of(FileRows.all(Tables.write(table, numbers(6, Long.MIN_VALUE, 4, Long.MAX_VALUE))
                        .files()
                        .get(0))));
        KeyLookup lookup = new KeyLookup(KeyIndex.HEAP_ROWS);
        Function<StructVector, RoaringBitmap> find = rows -> lookup.find(
                        table.snapshot(), columns, Tables.write(table, rows).files(), changed)
                .values()
                .iterator()
                .next()
                .positions();

        assertThat(find.apply(numbers(Long.MAX_VALUE - 1, Long.MAX_VALUE, Long.MIN_VALUE, 5, 6, 7, 3)))
                .containsExactly(1, 2, 4);
        assertThat(find.apply(numbers(5, 6, 7, 6))).containsExactly(1, 3);
        assertThat(find.apply(numbers(4, 4, 4, -9))).containsExactly(0, 1, 2);
    }

    private static StructVector numbers(long... values) {
        return Rows.of(Tables.IDS, LongStream.of(values).mapToObj(List::of).toArray(List<?>[]::new));
    }

    private static String text(Random random) {
        return random.nextInt(9) == 0
                ? null
                : Integer.toBinaryString(1 + random.nextInt(64))
                        .substring(1)
                        .replace('0', '\0')
                        .replace('1', '\1');
    }

    private static void assertAscending(DataType type, Object... values) {
        Vector column = Vector.of(type);
        Stream.of(values).forEach(value -> Values.append(column, value));
        BytesVector keys = new KeyEncoder().encode(List.of(column), values.length);
        for (int row = 1; row < values.length; row++) {
            assertThat(KeyEncoder.compare(keys, row - 1, keys, row))
                    .as("%s", values[row])
                    .isNegative();
        }
    }
}
