package io.alluvium.internal.cli.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.alluvium.internal.cli.advise.ColumnSample;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Readings;
import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReporterTest {
    @TempDir
    Path folder;

    @Test
    void theHistoryAgreesWithEveryVersionAlsoWhenItIsExtended() {
        Readings readings = Readings.create(folder, "", "delta.enableDeletionVectors=true");
        Reporter reporter = new Reporter(readings.table(), List.of(), null);
        readings.append(12, 15);
        assertThat(reporter.report().history()).hasSize(13);
        Cli.run("delete", folder, "--where", "id % 3 = 0").succeeded();
        Cli.run("reorganize", folder).succeeded();
        Cli.run("restore", folder, "--version", 5).succeeded();

        List<Timeline.Point> history = reporter.report().history();

        assertThat(history)
                .hasSize((int) readings.table().snapshot().version() + 1)
                .allSatisfy(point -> {
                    TableSnapshot then = readings.table().snapshot(point.version());
                    assertThat(point.rows()).isEqualTo(then.liveRows());
                    assertThat(point.files()).isEqualTo(then.files().size());
                });
    }

    @Test
    void anOldCommitThatIsDamagedLeavesOnlyTheHistoryUnknown() throws IOException {
        Readings readings = Readings.create(folder, "");
        readings.append(3, 5);
        readings.table().checkpoint(readings.table().snapshot());
        Files.writeString(folder.resolve("_delta_log/00000000000000000001.json"), "{\"cut");

        Report report = new Reporter(Table.open(readings.table().location()), List.of(), null).report();

        assertThat(report.historyFault()).contains("00000000000000000001.json");
        assertThat(report.totals().rows()).isEqualTo(15);
    }

    @Test
    void theLagIsTheSumOfWhatEachPipelineLastSaid() {
        Table table = Readings.create(folder, "").table();
        commitLag(table, "live", 10);
        commitLag(table, "backfill", 500);
        Tables.set(table, "compression-delay=1s");
        commitLag(table, "live", 0);

        assertThat(new Reporter(table, List.of(), null).report().history())
                .extracting(Timeline.Point::lag)
                .containsExactly(null, 10L, 510L, 510L, 500L);
    }

    @Test
    void columnsShareTheTablesBytesAndAnOrderedOneOverlapsNothing() {
        Readings readings = Readings.create(folder, "");
        readings.append(1, 30_000);

        Report.Columns columns =
                new Reporter(readings.table(), List.of(), null).report().columns();

        assertThat(columns.sampled()).isEqualTo(128);
        assertThat(columns.all().stream().mapToDouble(ColumnSample::share).sum())
                .isCloseTo(1, within(1e-9));
        assertThat(columns.all())
                .extracting(ColumnSample::name, ColumnSample::overlap)
                .contains(tuple("id", 0.0), tuple("at", 0.0), tuple("sensor", 1.0));
    }

    private static void commitLag(Table table, String pipeline, long lag) {
        Annotate.NOTES.commit(
                table,
                attempt -> Notes.of("STREAMING UPDATE")
                        .parameter("pipeline", pipeline)
                        .transaction("position", attempt.snapshot().version())
                        .metric(CommitInfo.PENDING_MESSAGES, lag));
    }
}
