package io.alluvium.internal.cli.report;

import io.alluvium.internal.cli.advise.Survey;
import io.alluvium.internal.cli.advise.Surveyor;
import io.alluvium.internal.compaction.vacuum.VacuumResult;
import io.alluvium.internal.jobs.kafka.KafkaConnection;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.partition.Partition;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes reports of one table, and keeps what the next one need not read again. For one thread at a time. */
final class Reporter {
    private final Table table;
    private final @Nullable KafkaConnection kafka;
    private final Surveyor surveyor;
    private final Timeline timeline = new Timeline();
    private final DeadLetterReasons reasons = new DeadLetterReasons();

    Reporter(Table table, List<String> filterColumns, @Nullable KafkaConnection kafka) {
        this.table = table;
        this.kafka = kafka;
        surveyor = new Surveyor(table, filterColumns);
    }

    Table table() {
        return table;
    }

    Report report() {
        Survey survey = surveyor.survey();
        TableSnapshot snapshot = survey.snapshot();
        IngestState ingest =
                kafka == null || Progress.pipelines(snapshot).isEmpty() ? null : IngestState.of(snapshot, kafka);
        return new Report(
                snapshot.table().location().toString(),
                snapshot.version(),
                survey.now().toEpochMilli(),
                snapshot.timestamp().toEpochMilli(),
                snapshot.settings().get(Settings.ROWGROUP_MAX_ROWS),
                snapshot.settings().text(Settings.COMPRESSION_DELAY),
                totals(survey),
                ingest,
                survey.findings(),
                partitions(survey),
                timeline.upTo(snapshot),
                Report.Columns.of(survey),
                reasons.of(snapshot));
    }

    private static Report.Totals totals(Survey survey) {
        VacuumResult unused = survey.unusedFiles();
        return new Report.Totals(
                survey.snapshot().liveRows(),
                survey.bytes(),
                survey.snapshot().files().size(),
                unused.retainedFiles() + unused.garbage().size(),
                unused.retainedBytes() + unused.bytes());
    }

    private static List<Report.PartitionRow> partitions(Survey survey) {
        List<Report.PartitionRow> rows = new ArrayList<>();
        int number = 0;
        for (Map.Entry<Partition, List<Rowgroup>> partition :
                survey.directory().partitions().entrySet()) {
            List<Report.Tile> tiles = new ArrayList<>();
            for (Rowgroup rowgroup : partition.getValue()) {
                tiles.add(Report.Tile.of(number++, rowgroup, survey.snapshot().settings()));
            }
            rows.add(new Report.PartitionRow(partition.getKey().toString(), tiles));
        }
        return rows;
    }
}
