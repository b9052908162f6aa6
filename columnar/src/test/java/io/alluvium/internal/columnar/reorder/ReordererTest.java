package io.alluvium.internal.columnar.reorder;

import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.parquet.Draft;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.sort.RowOrder;
import io.alluvium.internal.columnar.sort.SortKey;
import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.testing.Visits;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReordererTest {
    private static final double AUTO = 0.05;

    @TempDir
    Path folder;

    private final List<RowOrder> orders = new ArrayList<>();
    private final Random random = new Random(7);
    private Precedent precedent;
    private MemoryBudget memory = new MemoryBudget(1 << 30);

    @Test
    void columnsThatFollowFromEachOtherAreSortedThoseWithFewValuesFirst() throws IOException {
        StructVector rows = Visits.of(0, 40_000);
        long unsorted = Files.size(write(Reorderer.NEVER, rows));

        Path file = write(AUTO, rows);

        assertThat(Files.size(file)).isLessThan(unsorted * 4 / 5);
        assertThat(orders.get(0).keys()).extracting(SortKey::toString).startsWith("country", "region", "city");
        assertThat(sortingColumns(file).get(0)).startsWith(3, 2, 1);
    }

    @Test
    void aColumnWithManyValuesIsFoundThoughASampleHasFewRepeatsOfIt() throws IOException {
        StructVector rows = rows(200_000, row -> {
            Random user = new Random(random.nextInt(10_000) * 7919L);
            return List.of((long) row, "user " + user.nextLong(), user.nextInt(500), user.nextDouble());
        });
        assertThat(Files.size(write(AUTO, rows))).isLessThan(Files.size(write(Reorderer.NEVER, rows)) * 3 / 4);
    }

    @Test
    void anOrderThatOnlyTheSampleFavoursIsNotTaken() throws IOException {
        // The rowgroup's dictionary makes the long names cheap, but a sample's does not.
        List<String> names = Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
                .limit(4000)
                .toList();
        StructVector rows =
                rows(200_000, row -> List.of((long) row, names.get(random.nextInt(names.size())), row * 3, 0.0));
        assertThat(new OrderSearch(rows, List.of(), WriteOptions.COLUMNSTORE, AUTO).proposals())
                .isNotEmpty();

        assertThat(write(AUTO, rows)).hasSameBinaryContentAs(write(Reorderer.NEVER, rows));
    }

    @Test
    void anOrderIsGivenUpOnceTheRowsNoLongerGainFromIt() throws IOException {
        StructVector changed = new StructVector(Visits.SCHEMA);
        for (int row = 0; row < 20_000; row++) {
            Values.append(changed, List.of((long) row, "city", row, "country " + random.nextInt(2), 7 * row));
        }
        write(AUTO, Visits.of(0, 20_000), Visits.of(20_000, 40_000), changed, changed);
        assertThat(orders).extracting(RowOrder::movesRows).containsExactly(true, true, false, false);
    }

    @Test
    void anotherWritersDecisionHoldsOnlyForRowsOfTheSameSize() throws IOException {
        StructVector visits = Visits.of(0, 20_000);
        double bytesPerRow = new Draft(visits, RowOrder.UNSORTED, WriteOptions.COLUMNSTORE).bytes() / 20_000.0;
        precedent = new Precedent();

        precedent.set(new Precedent.Decision(Visits.SCHEMA, List.of(), bytesPerRow, 0), visits.size());
        write(AUTO, visits);
        assertThat(orders.get(0).movesRows()).isFalse();

        precedent.set(new Precedent.Decision(Visits.SCHEMA, List.of(), bytesPerRow * 1.1, 0), visits.size());
        write(AUTO, visits);
        assertThat(orders.get(0).movesRows()).isTrue();

        List<SortKey> found = orders.get(0).keys();
        write(AUTO, Visits.of(20_000, 40_000));
        assertThat(orders.get(0).keys()).isSameAs(found);
    }

    @ParameterizedTest
    @CsvSource({"1048576, 1048576, 15", "100000, 100000, 128", "2000, 1048576, 1"})
    void aPrecedentServesRowsOfItsSchemaInProportionToThoseSearched(int searched, int rows, int rowgroups) {
        precedent = new Precedent();
        precedent.set(new Precedent.Decision(Visits.SCHEMA, List.of(), 1, 0), searched);

        assertThat(precedent.take(StructType.of(), rows)).isNull();
        assertThat(Stream.generate(() -> precedent.take(Visits.SCHEMA, rows))
                        .limit(200)
                        .filter(Objects::nonNull))
                .hasSize(rowgroups);
    }

    @Test
    void thePageIndexAndBloomFiltersOfATriedRowgroupLeadToItsRows() throws IOException {
        Path file = write(AUTO, Visits.of(0, 20_000), Visits.of(20_000, 40_000));
        assertThat(orders).allMatch(RowOrder::movesRows);
        assertThat(StockReader.read(file, FilterCompat.get(FilterApi.eq(FilterApi.longColumn("id"), 27_777L))))
                .contains(Visits.row(27_777))
                .hasSizeLessThanOrEqualTo(20_000);
    }

    @Test
    void rowsOfAnyShapeAreAllKeptAndAutoIsNeverLarger() throws IOException {
        for (int round = 0; round < 25; round++) {
            StructVector rows = RandomRows.rows(random, RandomRows.schema(random), 1000 + random.nextInt(500));
            long unsorted = Files.size(write(Reorderer.NEVER, rows));
            assertThat(Files.size(write(AUTO, rows))).isLessThanOrEqualTo(unsorted * 101 / 100);

            Path file = write(Reorderer.ALWAYS, rows);

            List<List<Object>> given = Rows.toList(rows);
            assertThat(StockReader.read(file))
                    .isEqualTo(IntStream.range(0, rows.size())
                            .mapToObj(position -> given.get(orders.get(0).source(position)))
                            .toList());
            assertThat(IntStream.range(0, rows.size())
                            .map(orders.get(0)::source)
                            .distinct()
                            .count())
                    .isEqualTo(rows.size());
        }
    }

    @Test
    void theFooterClaimsAnOrderOnlyWhereThereIsOneAndACopyKeepsTheClaim() throws IOException {
        StructVector ascending = rows(10, row -> List.of(5L, "b" + row, -row, 0.0));
        StructVector unordered = rows(10, row -> List.of(row % 9L, "b" + row % 3, -row, 0.0));
        StructVector withNaN = rows(10, row -> List.of(5L, "b", 0, row < 9 ? row : Double.NaN));
        Path file = write(Reorderer.NEVER, ascending, unordered, withNaN);
        assertThat(sortingColumns(file)).containsExactly(List.of(1), List.of(), List.of());

        Path copy = folder.resolve("copy.parquet");
        try (RowgroupFileReader reader = RowgroupFileReader.open(new LocalInputFile(file));
                RowgroupFileWriter writer =
                        new RowgroupFileWriter(Files.newOutputStream(copy), reader.schema(), WriteOptions.NONE)) {
            writer.copy(reader, 0);
            writer.write(
                    withNaN,
                    RowOrder.sorted(withNaN, SortKey.all(reader.schema()).subList(2, 4)));
            writer.finish();
        }
        assertThat(sortingColumns(copy)).containsExactly(List.of(1), List.of(2));
    }

    @Test
    void rowsKeepTheirOrderIfTheBudgetHasNoRoomToCopyAColumn() throws IOException {
        StructVector rows = Visits.of(0, 10_000);
        write(AUTO, rows);
        assertThat(orders).singleElement().matches(RowOrder::movesRows);
        assertThat(memory.held()).isZero();

        memory = new MemoryBudget(400_000);
        write(AUTO, rows);

        assertThat(orders).singleElement().matches(order -> !order.movesRows());
    }

    private static StructVector rows(int count, IntFunction<List<Object>> row) {
        StructVector rows = new StructVector(StructType.of(
                Field.nullable("a", LONG),
                Field.nullable("b", STRING),
                Field.nullable("c", INTEGER),
                Field.nullable("d", DOUBLE)));
        IntStream.range(0, count).forEach(index -> Values.append(rows, row.apply(index)));
        return rows;
    }

    private Path write(double leastSaving, StructVector... rowgroups) throws IOException {
        Path path = folder.resolve(UUID.randomUUID() + ".parquet");
        Reorderer reorderer = new Reorderer(memory, leastSaving, List.of(), precedent);
        WriteOptions options = rowgroups.length == 1
                ? WriteOptions.COLUMNSTORE
                : new WriteOptions(1, 8000, true).withBloomColumns(List.of("id"));
        orders.clear();
        try (RowgroupFileWriter file =
                new RowgroupFileWriter(Files.newOutputStream(path), rowgroups[0].schema(), options)) {
            for (StructVector rows : rowgroups) {
                orders.add(reorderer.write(file, rows));
            }
            file.finish();
        }
        return path;
    }

    /** For each rowgroup. */
    private static List<List<Integer>> sortingColumns(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
        List<RowGroup> rowgroups = Util.readFileMetaData(
                        new ByteArrayInputStream(bytes, bytes.length - 8 - length, length))
                .getRow_groups();
        return rowgroups.stream()
                .map(rowgroup -> Stream.ofNullable(rowgroup.getSorting_columns())
                        .flatMap(List::stream)
                        .map(SortingColumn::getColumn_idx)
                        .toList())
                .toList();
    }
}
