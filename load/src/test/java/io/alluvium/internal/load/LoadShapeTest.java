package io.alluvium.internal.load;

import static io.alluvium.internal.load.Loading.ids;
import static io.alluvium.internal.table.rowgroups.RowgroupState.COMPRESSED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadShapeTest {
    private final Loading loading;

    LoadShapeTest(@TempDir Path folder) {
        loading = new Loading(folder);
    }

    @ParameterizedTest
    @CsvSource({
        "102000, '', 102000",
        "102399, '', 102399",
        "102400, 102400, ''",
        "145000, 145000, ''",
        "1048577, 1048576, 1",
        "2252152, 1048576 1048576 155000, ''"
    })
    void theNumberOfRowsAloneDecidesWhatIsCompressed(long rows, String compressed, String deltastore)
            throws IOException {
        Path first = loading.file("a.avro", ids("null", 0, rows / 3));
        Path second = loading.file("b.avro", ids("null", rows / 3, rows));

        loading.of(first, second).threads(4).set("compression-delay=1h").run();

        assertThat(sizes(true)).isEqualTo(compressed);
        assertThat(sizes(false)).isEqualTo(deltastore);
    }

    @Test
    void eachRowgroupHoldsSuccessiveRowsHoweverManyThreadsWrite() throws IOException {
        Path file = loading.file("a.avro", ids("deflate", 0, 100_500));

        loading.of(file)
                .threads(3)
                .set("rowgroup.max-rows=10000")
                .set("rowgroup.bulk-min-rows=1000")
                .set("file.target-size=1MB")
                .run();

        List<Long> ids = loading.rows().stream().map(row -> (Long) row.get(0)).toList();
        assertThat(sizes(true)).isEqualTo("10000 ".repeat(10).strip());
        assertThat(IntStream.range(1, ids.size())
                        .filter(row -> ids.get(row) != ids.get(row - 1) + 1)
                        .mapToObj(ids::get))
                .allMatch(start -> start % 10_000 == 0);
        assertThat(ids.stream().sorted().toList())
                .isEqualTo(LongStream.range(0, 100_500).boxed().toList());
    }

    @Test
    void rowsThatGoRoundManyPartitionsMakeOneFileInEach() throws IOException {
        String lines = IntStream.range(0, 3000)
                .mapToObj(id -> "{'id':" + id + ",'p':" + id % 100 + "}")
                .collect(joining("\n"));

        loading.of(loading.file("a.json", lines)).partitionBy("p").threads(4).run();

        assertThat(loading.snapshot().files()).hasSize(100);
        assertThat(loading.rows()).hasSize(3000).allMatch(row -> (Long) row.get(0) % 100 == (Long) row.get(1));
    }

    @Test
    void aSmallBudgetTrimsRowgroupsAndLosesNothing() throws IOException {
        loading.of(loading.file("a.avro", ids("null", 0, 600_000)))
                .memory(2 << 20)
                .run();

        assertThat(rowgroups()).anyMatch(rowgroup -> rowgroup.trimReason() == TrimReason.MEMORY_LIMITATION);
        assertThat(Tables.readIds(loading.snapshot().table()))
                .isEqualTo(LongStream.range(0, 600_000).boxed().toList());
    }

    private List<Rowgroup> rowgroups() {
        return RowgroupDirectory.of(loading.snapshot()).rowgroups();
    }

    private String sizes(boolean compressed) {
        return rowgroups().stream()
                .filter(rowgroup -> (rowgroup.state() == COMPRESSED) == compressed)
                .map(Rowgroup::totalRows)
                .sorted(Comparator.reverseOrder())
                .map(String::valueOf)
                .collect(joining(" "));
    }
}
