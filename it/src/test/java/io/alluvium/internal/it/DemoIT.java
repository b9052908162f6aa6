package io.alluvium.internal.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Pasted;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    @TempDir
    Path folder;

    @Test
    void theDemoFillsARowgroupHoldsTheTrickleAndMergesItAndASecondKeepsTheFirstsTable() throws IOException {
        Path table = folder.resolve("table");
        Outcome demo = Cli.run("demo", "--dir", folder).succeeded();

        assertThat(demo.out()).containsSubsequence("OPEN", "waiting until", "compression-delay", "merge:", "Try next");
        assertThat(Cli.run("rowgroups", table, "--json").column("total_rows")).startsWith("1048576", "151424");
        assertThat(Tables.sorted(table, "event_id"))
                .isEqualTo(LongStream.range(0, 1_200_000).toArray());

        assertThat(Cli.run("advise", table, "--json").json()).isEmpty();
        Pasted.run(demo.out()
                .lines()
                .filter(line -> line.contains("alluvium query"))
                .findFirst()
                .orElseThrow());

        Cli.run("demo", "--dir", folder, "--rows", 37).succeeded();
        assertThat(Tables.sorted(table, "event_id"))
                .isEqualTo(LongStream.range(0, 37).toArray());
        assertThat(Tables.version(folder.resolve("table-1"))).isPositive();
    }

    @Test
    void ctrlCEndsTheDemoCleanly() {
        try (Running demo = Cli.start("demo", "--dir", folder, "--rows", 100_000_000)) {
            demo.untilPrinted("A burst");
            assertThat(demo.stop().succeeded().out()).contains("stopped early");
        }
    }

    @Test
    void aUsersFilesAreLeftAlone() throws IOException {
        Path mine =
                Files.writeString(Files.createDirectory(folder.resolve("table")).resolve("notes.txt"), "mine");
        Cli.run("demo", "--dir", folder).failed(1, "is not from a demo", "--dir");
        assertThat(mine).hasContent("mine");
    }
}
