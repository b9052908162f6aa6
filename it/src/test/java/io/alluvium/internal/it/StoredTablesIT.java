package io.alluvium.internal.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.Tables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** These tables were written by the first release, and must never be written again. */
class StoredTablesIT {
    @TempDir
    Path folder;

    @BeforeEach
    void copyTables() throws Exception {
        Path stored = Path.of(getClass().getResource("/stored/tables-1").toURI());
        try (Stream<Path> paths = Files.walk(stored).skip(1)) {
            for (Path path : paths.toList()) {
                Files.copy(path, folder.resolve(stored.relativize(path)));
            }
        }
    }

    @Test
    void anIngestedTableKeepsItsRowgroupsOffsetsAndDeadLetters() {
        Path orders = folder.resolve("orders");

        assertThat(Cli.run("rowgroups", orders, "--json").column("state"))
                .containsExactlyInAnyOrder("COMPRESSED", "OPEN");
        assertThat(Cli.run("offsets", orders, "--json").column("next_offset")).containsExactly("7");
        Cli.run("config", orders, "delta.constraints.positive=").succeeded();
        Cli.run("replay", orders).succeeded();
        Cli.run("rebuild", orders).succeeded();

        assertThat(Tables.sorted(orders, "id")).containsExactly(-6, 0, 1, 2, 3, 4, 5);
        assertThat(Tables.column(orders, "at_day"))
                .allMatch(day -> day.toString().equals("2026-03-01"));
    }

    @Test
    void aKeyedTableKeepsItsKeyDeletesFeedAndLoadIds() throws Exception {
        Path customers = folder.resolve("customers");
        Path update = Files.writeString(folder.resolve("update.json"), "{\"id\":3,\"city\":\"Agra\"}");

        Cli.run("verify", customers, "--deep").succeeded();
        assertThat(Cli.run("changes", customers, "--from", 1, "--json").column("city"))
                .containsExactlyInAnyOrder("Lima", "Cusco");
        Cli.run("load", customers, update, "--id", "second").succeeded();
        assertThat(Tables.column(customers, "city")).containsExactlyInAnyOrder("Oslo", "Cusco", "Pune");
        Cli.run("load", customers, update).succeeded();

        assertThat(Tables.column(customers, "city")).containsExactlyInAnyOrder("Oslo", "Cusco", "Agra");
    }
}
