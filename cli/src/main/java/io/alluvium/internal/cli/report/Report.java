package io.alluvium.internal.cli.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.Lists;
import io.alluvium.internal.cli.advise.ColumnSample;
import io.alluvium.internal.cli.advise.Finding;
import io.alluvium.internal.cli.advise.Leaf;
import io.alluvium.internal.cli.advise.Survey;
import io.alluvium.internal.jobs.status.TableStatus;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the page shows of one table. It holds no table property and no storage option, as those may be secret. Only
 * the page's script reads it, so it may change freely. Times are milliseconds since the epoch.
 *
 * @param delay {@code compression-delay} as users type it
 * @param historyFault why there is no history, or null
 */
record Report(
        String location,
        long version,
        long lastCommit,
        int maxRows,
        String delay,
        Totals totals,
        List<Finding> advice,
        List<PartitionRow> partitions,
        List<Timeline.Point> history,
        @Nullable String historyFault,
        Columns columns,
        DeadLetterReasons.Summary deadLetters) {
    /**
     * A report with what Kafka says beside it.
     *
     * @param ingest null if no topic has been ingested
     * @param time when a file was written; null for a live page, so that a report which has not changed is the same text
     */
    record Shown(
            @JsonUnwrapped Report report,
            @Nullable IngestState ingest,
            @Nullable Long time) {}

    /**
     * What Kafka says of a table's pipelines just now. The log alone cannot tell a dead job from a quiet topic.
     *
     * @param messages null if the lag is not known
     * @param age of the oldest unread message, in milliseconds
     * @param note what is wrong or not known; empty if all is well
     */
    record IngestState(TableStatus.State state, @Nullable Long messages, long age, String note) {
        static IngestState unknown(String why) {
            return new IngestState(TableStatus.State.UNKNOWN, null, 0, why);
        }
    }

    /** @param unusedFiles those that vacuum will delete, sooner or later */
    record Totals(long rows, long bytes, int files, int unusedFiles, long unusedBytes) {}

    record PartitionRow(String name, List<Tile> rowgroups) {}

    /**
     * @param number as {@code alluvium rowgroups} gives it
     * @param due when the tuple mover may compress it; null if it is compressed
     */
    record Tile(
            int number,
            RowgroupState state,
            long rows,
            long deleted,
            long bytes,
            int files,
            @Nullable TrimReason trim,
            long arrival,
            @Nullable Long due) {
        static Tile of(int number, Rowgroup rowgroup, Settings settings) {
            return new Tile(
                    number,
                    rowgroup.state(),
                    rowgroup.totalRows(),
                    rowgroup.deletedRows(),
                    rowgroup.sizeInBytes(),
                    rowgroup.slices().size(),
                    rowgroup.trimReason(),
                    rowgroup.lastArrival().toEpochMilli(),
                    rowgroup.state() == RowgroupState.COMPRESSED
                            ? null
                            : rowgroup.dueTime(settings).toEpochMilli());
        }
    }

    /** @param filtered the names of those that queries are known to filter on */
    record Columns(int sampled, boolean compressed, List<String> filtered, List<ColumnSample> all) {
        static Columns of(Survey survey) {
            Survey.Sample sample = survey.sample();
            List<String> filtered = Lists.transform(survey.filterColumns(), Leaf::name);
            return new Columns(sample.rowgroups(), sample.compressed(), filtered, sample.columns());
        }
    }
}
