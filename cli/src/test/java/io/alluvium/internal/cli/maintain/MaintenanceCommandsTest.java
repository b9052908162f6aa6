package io.alluvium.internal.cli.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaintenanceCommandsTest {
    @TempDir
    Path parent;

    private Path folder;
    private Table table;

    @BeforeEach
    void createTableWithAClosedAndAnOpenRowgroup() {
        folder = parent.resolve("t");
        table = Tables.create(folder, Tables.IDS, "rowgroup.max-rows=100", "compression-delay=1h");
        Tables.append(table, Tables.ids(0, 70));
        Tables.append(table, Tables.ids(70, 130));
    }

    @Test
    void aDryRunSaysWhatWaitsUntilWhenAndChangesNothing() {
        Instant due = RowgroupDirectory.of(table.snapshot())
                .rowgroups()
                .get(0)
                .closedTime()
                .plus(Duration.ofHours(1));
        assertThat(Cli.run("compact", folder, "--dry-run").succeeded().out())
                .startsWith("Nothing to do.\nwaiting until " + due.truncatedTo(ChronoUnit.SECONDS)
                        + ": 2 files, 100 rows: closed, and held by compression-delay=1h\n");
        Outcome plan = Cli.run("reorganize", folder, "--dry-run", "--json");
        assertThat(plan.column("status")).containsExactly("due", "waiting");
        assertThat(plan.column("reason").get(0)).isEqualTo("1 closed rowgroup, whatever the delay");
        assertThat(table.snapshot().version()).isEqualTo(2);
    }

    @Test
    void reorganizeLeavesTheOpenRowgroupAndCompressAllDoesNot() {
        assertThat(Cli.run("reorganize", folder).succeeded().out()).isEqualTo("""
                move: 2 files, 130 rows: 1 closed rowgroup, whatever the delay
                Done: 1 step over 130 rows.
                """);
        assertThat(states()).containsExactly(RowgroupState.COMPRESSED, RowgroupState.OPEN);
        assertThat(Cli.run("reorganize", folder).succeeded().out()).startsWith("Nothing to do.");
        Cli.run("reorganize", folder, "--compress-all").succeeded();
        assertThat(Cli.run("optimize", folder, "--json").column("step")).containsExactly("pack");
        assertThat(states()).containsExactly(RowgroupState.COMPRESSED, RowgroupState.COMPRESSED);
    }

    @Test
    void compactTakesSeveralTablesSkipsAPausedOneAndReportsADamagedFile() throws IOException {
        Tables.set(table, "compression-delay=0s");
        Table paused = Tables.create(
                parent.resolve("paused"), Tables.IDS, "compaction.paused=true", "open-rowgroup.max-idle=0s");
        Tables.append(paused, Tables.ids(0, 1));
        Table damaged = Tables.create(parent.resolve("damaged"), Tables.IDS, "open-rowgroup.max-idle=0s");
        String name = Tables.append(damaged, Tables.ids(0, 1)).files().get(0).id();
        Files.writeString(parent.resolve("damaged").resolve(name), "PAR1");
        Outcome outcome = Cli.run("compact", damaged.location(), paused.location(), folder)
                .failed(1, "1 failure");
        assertThat(outcome.err()).contains(name, "paused is paused");
        assertThat(states()).containsExactly(RowgroupState.COMPRESSED, RowgroupState.OPEN);
        assertThat(paused.snapshot().version()).isOne();
        assertThat(Cli.run("verify", damaged.location(), "--json")
                        .failed(1, "1 faulty file")
                        .out())
                .contains("{\"file\":\"" + name + "\",\"fault\":\"It has 4 bytes");
    }

    @Test
    void aWatchingJobPicksUpNewSettingsAndStopsCleanly() {
        try (Running job = Cli.start("compact", folder, "--watch")) {
            Tables.set(table, "compaction.interval=50ms");
            Tables.append(table, Tables.ids(130, 131));
            Tables.set(table, "deltastore.max-files=1", "compression-delay=0s");
            job.untilPrinted("consolidate: 2 files, 31 rows");
            Tables.set(table, "open-rowgroup.max-idle=0s");
            job.untilPrinted("flush: 1 file, 31 rows");
            job.stop().succeeded();
        }
    }

    @Test
    void vacuumRefusesAShortRetentionAndThenEndsTimeTravel() {
        Cli.run("rebuild", folder, "--archive").succeeded();
        Cli.run("vacuum", folder, "--retain", "0s").failed(2, "--force");
        Cli.run("vacuum", folder, "--retain", "soon").failed(2, "--retain", "soon");
        assertThat(Cli.run("vacuum", folder).succeeded().out()).contains("Nothing to delete", "2 unused files");
        assertThat(Cli.run("vacuum", folder, "--retain", "0s", "--force", "--dry-run", "--json")
                        .column("file"))
                .hasSize(2)
                .allMatch(file -> Files.exists(folder.resolve(file)));
        assertThat(Cli.run("vacuum", folder, "--retain", "0s", "--force")
                        .succeeded()
                        .out())
                .startsWith("Deleted 2 expired files, 0 orphans and 0 log files");
        Cli.run("restore", folder, "--version", 1).failed(1, "The oldest usable version is 3.");
        assertThat(Cli.run("verify", folder, "--deep", "--json").json()).isEmpty();
    }

    @Test
    void restoreFindsItsVersionByNumberOrTime() {
        Table later = Table.open(table.location(), Clock.offset(Clock.systemUTC(), Duration.ofDays(2)));
        Tables.append(later, Tables.ids(130, 140));
        assertThat(Cli.run("restore", folder, "--version", 1, "--dry-run")
                        .succeeded()
                        .out())
                .contains("Rows: 140 before, 70 after");
        assertThat(Cli.run("restore", folder, "--as-of", Instant.now().plus(Duration.ofDays(1)))
                        .succeeded()
                        .out())
                .startsWith("Restored version 2 as version 4.");
        assertThat(Tables.readIds(table)).hasSize(130);
        Cli.run("restore", folder, "--as-of", "2001-01-01").failed(1, "holds no version from 2001-01-01");
        Cli.run("restore", folder).failed(2, "--version or --as-of");
    }

    @ParameterizedTest
    @CsvSource({"compact", "reorganize", "rebuild", "optimize"})
    void aWrongTableOrPartitionIsRefused(String command) {
        Cli.run(command, parent.resolve("absent")).failed(1, "is not a Delta table");
        Cli.run(command, folder, "--partition", "day=1").failed(2, "has no partitions");
    }

    private List<RowgroupState> states() {
        return Lists.transform(RowgroupDirectory.of(table.snapshot()).rowgroups(), Rowgroup::state);
    }
}
