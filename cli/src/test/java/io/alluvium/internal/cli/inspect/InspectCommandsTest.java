package io.alluvium.internal.cli.inspect;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InspectCommandsTest {
    private static final StructType SCHEMA = StructType.of(
            Field.nullable("id", LONG), Field.nullable("color", STRING), Field.nullable("region", STRING));

    @TempDir
    Path folder;

    /** Two full rowgroups and an open one of two files in "eu", and an open one in "us". */
    @BeforeEach
    void fillTable() {
        Table table = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(SCHEMA)
                        .withPartitioning(Partitioning.parse("region"))
                        .withSettings(Tables.settings("rowgroup.max-rows=1000", "rowgroup.bulk-min-rows=100")));
        append(table, 0, 2010, "eu");
        append(table, 2010, 2015, "eu");
        append(table, 2015, 2016, "us");
    }

    private static void append(Table table, long from, long to, String region) {
        List<String> colors = Arrays.asList("\u001b[31mred", "green", "blue", null);
        Tables.append(
                table,
                Rows.of(
                        SCHEMA,
                        LongStream.range(from, to)
                                .mapToObj(id -> Arrays.asList(id, colors.get((int) id % 4), region))
                                .toArray(List<?>[]::new)));
    }

    @Test
    void rowgroupsAreListedWithStateAndSize() {
        Outcome listing = Cli.run("rowgroups", folder, "--json");
        assertThat(listing.column("state")).containsExactly("COMPRESSED", "COMPRESSED", "OPEN", "OPEN");
        assertThat(listing.column("total_rows")).containsExactly("1000", "1000", "15", "1");
        assertThat(listing.column("files")).containsExactly("1", "1", "2", "1");
        assertThat(listing.column("trim_reason")).containsExactly("NO_TRIM", "NO_TRIM", "null", "null");
        assertThat(listing.json().get(0).fieldNames())
                .toIterable()
                .contains("partition", "deleted_rows", "size_in_bytes", "transition", "created_time", "closed_time");
    }

    @Test
    void aRowgroupKeepsItsNumberUnderAFilter() {
        Outcome listing = Cli.run("rowgroups", folder, "--partition", "region=us", "--json");
        assertThat(listing.column("rowgroup")).containsExactly("3");
        assertThat(listing.column("partition")).containsExactly("region=us");
    }

    @Test
    void tombstonesAreSummedUpForPeopleAndGoneAfterVacuum() {
        Cli.run("reorganize", folder, "--compress-all").succeeded();
        assertThat(Cli.run("rowgroups", folder).out())
                .containsOnlyOnce("TOMBSTONE")
                .contains("3 removed files");
        assertThat(Cli.run("rowgroups", folder, "--json").column("state"))
                .filteredOn("TOMBSTONE"::equals)
                .hasSize(3);

        Cli.run("vacuum", folder, "--retain", "0s", "--force").succeeded();
        assertThat(Cli.run("rowgroups", folder, "--json").column("state")).containsOnly("COMPRESSED");
    }

    @Test
    void manyTombstonesAreLookedUpOnlyOnRequest() {
        Table table = Table.open(TableLocation.of(folder));
        Tables.append(
                table,
                Rows.of(
                        SCHEMA,
                        LongStream.range(0, 300)
                                .mapToObj(id -> List.of(id, "red", "r" + id))
                                .toArray(List<?>[]::new)));
        Cli.run("delete", folder, "--where", "region like 'r%'").succeeded();

        assertThat(Cli.run("rowgroups", folder).out())
                .containsOnlyOnce("TOMBSTONE")
                .contains("names 300 removals");
        assertThat(Cli.run("rowgroups", folder, "--tombstones").out().lines())
                .filteredOn(line -> line.contains("TOMBSTONE"))
                .hasSize(300);
    }

    @Test
    void segmentsShowEachCompressedColumnsBounds() {
        Outcome ids = Cli.run("segments", folder, "--columns", "ID", "--json");
        assertThat(ids.column("rowgroup")).containsExactly("0", "1");
        assertThat(ids.column("min")).containsExactly("0", "1000");
        assertThat(ids.column("max")).containsExactly("999", "1999");
        assertThat(Cli.run("segments", folder, "--json").column("null_count")).containsExactly("0", "250", "0", "250");
        assertThat(Cli.run("segments", folder).out()).contains("\\u001b[31mred").doesNotContain("\u001b");
        Cli.run("segments", folder, "--columns", "colour").failed(2, "Did you mean color?");
    }

    @Test
    void aDeltastoreHasNoSegmentsAndTheUserIsToldWhy() {
        Outcome none = Cli.run("segments", folder, "--partition", "region=us", "--json");
        assertThat(none.json()).isEmpty();
        assertThat(none.err()).contains("Only compressed rowgroups have segments");
    }

    @Test
    void dictionariesAreListedWhereThereIsOne() {
        Outcome listing = Cli.run("dictionaries", folder, "--json");
        assertThat(listing.column("column")).containsExactly("color", "color");
        assertThat(listing.column("entry_count")).containsExactly("3", "3");
    }

    @Test
    void historyTellsWhatEachVersionDidAndWhetherItsFilesAreLeft() {
        Cli.run("rebuild", folder).succeeded();
        Cli.run("vacuum", folder, "--retain", "0s", "--force").succeeded();
        Outcome history = Cli.run("history", folder, "--json");
        JsonNode firstAppend = history.json().get(history.json().size() - 2);
        assertThat(firstAppend.get("version").asLong()).isEqualTo(1);
        assertThat(firstAppend.at("/metrics/numAddedRows").longValue()).isEqualTo(2010);
        assertThat(firstAppend.get("restorable").booleanValue()).isFalse();
        assertThat(history.column("operation")).endsWith("CREATE TABLE");
        assertThat(Cli.run("history", folder, "--limit", 1, "--json").column("restorable"))
                .containsExactly("true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rowgroups", "segments", "dictionaries", "history", "config"})
    void aFolderThatIsNoTableIsRefused(String command) {
        Cli.run(command, folder.resolve("region=eu")).failed(1, "is not a Delta table");
        Cli.run(command).failed(2, "TABLE");
    }
}
