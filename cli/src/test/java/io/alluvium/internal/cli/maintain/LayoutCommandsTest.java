package io.alluvium.internal.cli.maintain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.testing.Visits;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutCommandsTest {
    @TempDir
    Path folder;

    @Test
    void zorderSortsTheChosenPartitionOnceAndADryRunOnlySaysSo() {
        Table table = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(Visits.SCHEMA).withPartitioning(Partitioning.parse("region")));
        Tables.append(table, Visits.of(0, 3000));

        assertThat(Cli.run("optimize", folder, "--zorder", "city,Price", "--dry-run", "--json")
                        .column("reason"))
                .hasSize(30)
                .allMatch(reason -> reason.endsWith("rows not yet in the Z-order of city, price"));
        assertThat(table.snapshot().version()).isOne();

        assertThat(Cli.run("optimize", folder, "--zorder", "city,price", "--partition", "region=3")
                        .succeeded()
                        .out())
                .startsWith("cluster in region=3: 1 file");
        assertThat(table.snapshot().files())
                .filteredOn(file -> Cube.of(file).isPresent())
                .hasSize(1);
        assertThat(Cli.run("optimize", folder, "--zorder", "city,price", "--partition", "region=3")
                        .succeeded()
                        .out())
                .startsWith("Nothing to do.");
        Cli.run("optimize", folder, "--zorder", "region").failed(2, "region, which is no column of the data files");
    }

    @Test
    void theCompactionJobSortsByClusterBy() {
        Table table = Tables.create(folder, Visits.SCHEMA, "rowgroup.max-rows=500", "delta.enableDeletionVectors=true");
        Tables.append(table, Visits.of(0, 2000));
        Cli.run("config", folder, "cluster-by=price").succeeded();

        assertThat(Cli.run("compact", folder, "--json").column("step")).containsExactly("cluster");

        assertThat(Tables.read(table.snapshot()).stream()
                        .map(row -> (Integer) row.get(4))
                        .toList())
                .hasSize(2000)
                .isSorted();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pric              | names pric, which is no column of the data files. Did you mean
            tags              | names tags, which is of type array<string> and has no order
            price,PRICE       | names price twice
            a,b,c,d,e,f,g,h,i | takes at most 8 columns, not 9
            """)
    void columnsThatCannotBeClusteredByAreRefused(String columns, String message) {
        Tables.create(
                folder,
                StructType.of(
                        Field.nullable("price", PrimitiveType.LONG),
                        Field.nullable("tags", new ArrayType(PrimitiveType.STRING, true))));
        Cli.run("optimize", folder, "--zorder", columns).failed(2, "--zorder " + message);
        Cli.run("config", folder, "cluster-by=" + columns).failed(2, "The setting cluster-by " + message);
    }

    @ParameterizedTest
    @CsvSource({"0, auto", "1, off", "2, on"})
    void estimateIsWithinFifteenPercentOfWhatARebuildLeaves(int line, String reordering) {
        Table table = Tables.create(
                folder,
                Visits.SCHEMA,
                "rowgroup.max-rows=2000",
                "compression-delay=1h",
                "delta.enableDeletionVectors=true",
                "row-reordering=" + reordering);
        Tables.append(table, Visits.of(0, line == 1 ? 200_000 : 9000));
        Cli.run("delete", folder, "--where", "price < 20").succeeded();

        JsonNode estimate = Cli.run("estimate", folder, "--json").json().get(line);

        assertThat(estimate.get("current_bytes").asLong()).isEqualTo(bytes(table));
        Tables.set(table, "compression=" + estimate.get("compression").asText());
        Cli.run("rebuild", folder).succeeded();
        assertThat(estimate.get("estimated_bytes").asLong()).isCloseTo(bytes(table), withinPercentage(15));
        assertThat(estimate.get("with_reordering_bytes").asLong())
                .isLessThan(estimate.get("without_reordering_bytes").asLong());
    }

    @Test
    void anEmptyTableIsEstimatedAtNothing() {
        Tables.create(folder, Visits.SCHEMA);
        assertThat(Cli.run("estimate", folder, "--json").column("estimated_bytes"))
                .containsExactly("0", "0", "0");
    }

    private static long bytes(Table table) {
        return table.snapshot().files().stream().mapToLong(DataFile::size).sum();
    }
}
