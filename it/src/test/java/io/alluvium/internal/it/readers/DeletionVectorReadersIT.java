package io.alluvium.internal.it.readers;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Programs;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the docs say of each reader and deletion vectors. The file is large enough for a reader to split it among
 * threads, and the sum of the ids shows whether the right rows were left out, which their count does not.
 */
class DeletionVectorReadersIT {
    private static final int ROWS = 500_000;
    private static final String DELETED = "id % 7 = 0 AND id < 200000";
    private static final long[] LIVE =
            LongStream.range(0, ROWS).filter(id -> id % 7 != 0 || id >= 200_000).toArray();
    private static final String COUNT_AND_SUM =
            LIVE.length + " " + LongStream.of(LIVE).sum();

    private static final String QUERY_BUILDER = """
            import pyarrow
            from deltalake import DeltaTable, QueryBuilder
            query = QueryBuilder()
            query.execute("SET datafusion.execution.target_partitions=%d").read_all()
            query.register("t", DeltaTable(table))
            ids = pyarrow.table(query.execute("SELECT * FROM t").read_all())["id"].to_pylist()
            """;
    private static final String POLARS = """
            import polars
            ids = polars.read_delta(table)["id"].to_list()
            """;
    private static final String PYARROW = """
            from deltalake import DeltaTable
            ids = DeltaTable(table).to_pyarrow_table()["id"].to_pylist()
            """;

    @TempDir
    static Path folder;

    private static Path rows;
    private static Path table;

    @BeforeAll
    static void write() throws IOException {
        Iterable<String> lines = () -> LongStream.range(0, ROWS)
                .mapToObj(id -> "{\"id\":" + id + ",\"noise\":" + id * 0x9E3779B97F4A7C15L + "}")
                .iterator();
        rows = Files.write(folder.resolve("rows.json"), lines);
        table = create("vectors", "delta.enableDeletionVectors=true");
    }

    @Test
    void sparkAndDeltaKernelReadTheLiveRows() {
        assertThat(Spark.column("SELECT concat(count(*), ' ', sum(id)) FROM " + Spark.table(table)))
                .isEqualTo(List.of(COUNT_AND_SUM));
        assertThat(Tables.sorted(table, "id")).isEqualTo(LIVE);
    }

    @Test
    void polarsReadsTheLiveRows() {
        assertThat(read(table, POLARS)).isEqualTo(COUNT_AND_SUM);
    }

    @Test
    void queryBuilderReadsTheWrongRowsUnlessItHasOneThread() {
        // Its threads race, and now and then happen to run in the right order.
        assertThat(Stream.generate(() -> read(table, QUERY_BUILDER.formatted(4)))
                        .limit(10)
                        .anyMatch(not(COUNT_AND_SUM::equals)))
                .isTrue();
        assertThat(read(table, QUERY_BUILDER.formatted(1))).isEqualTo(COUNT_AND_SUM);
    }

    @Test
    void pyarrowRefusesDeletionVectorsAndACopyOnWriteTableSuitsEveryWayOfReading() {
        assertThat(python(table, PYARROW).err()).contains("deletionVectors");

        Path copied = create("copied", "delta.enableDeletionVectors=false");
        assertThat(read(copied, PYARROW)).isEqualTo(COUNT_AND_SUM);
        assertThat(read(copied, QUERY_BUILDER.formatted(4))).isEqualTo(COUNT_AND_SUM);
    }

    @Test
    void polarsRefusesTypeWidening() {
        Path widening = create("widening", "delta.enableTypeWidening=true");

        assertThat(python(widening, POLARS).err()).containsIgnoringCase("typeWidening");
    }

    private static Path create(String name, String setting) {
        Path place = folder.resolve(name);
        Cli.run("load", place, rows, "--primary-key=id", "--set", setting).succeeded();
        Cli.run("delete", place, "--where", DELETED).succeeded();
        return place;
    }

    private static String read(Path place, String script) {
        return python(place, script).succeeded().out().strip();
    }

    private static Outcome python(Path place, String script) {
        String program = "import sys\ntable = sys.argv[1]\n" + script + "print(len(ids), sum(ids))\n";
        try (Child python = Child.program(Map.of(), Programs.find("delta-python"), "-c", program, place)) {
            return python.finish();
        }
    }
}
