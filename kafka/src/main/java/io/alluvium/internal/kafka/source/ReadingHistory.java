package io.alluvium.internal.kafka.source;

import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.table.progress.Progress;
import java.util.Iterator;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * What a table's recent commits say of how a partition has been read.
 *
 * @param caughtUp when it was last read to its end, or else given its first offset; 0 if the commits do not show it
 * @param hasRead false only if nothing has been read since it was given its offset
 */
record ReadingHistory(long caughtUp, boolean hasRead) {
    private static final int MAX_COMMITS = 1000;
    private static final Set<String> BEGINNINGS = Set.of("CREATE TABLE", "START OFFSETS", "RESET OFFSETS");

    /** As of this version. */
    static ReadingHistory of(Progress progress, TopicPartition partition, long version) {
        String input = Offsets.inputOf(partition);
        boolean hasRead = false;
        Iterator<CommitInfo> moves = progress.snapshot()
                .table()
                .entries(version, Math.max(0, version - MAX_COMMITS))
                .filter(entry -> progress.positionSetBy(entry, input).isPresent())
                .map(LogEntry::info)
                .iterator();
        while (moves.hasNext()) {
            CommitInfo move = moves.next();
            if (BEGINNINGS.contains(move.operation())) {
                return new ReadingHistory(move.timestamp().toEpochMilli(), hasRead);
            }
            String pending = move.metrics().get(CommitInfo.PENDING_MESSAGES);
            if (pending == null) {
                // A restore or a copy, whose offset may be of any age.
                break;
            }
            if (pending.equals("0")) {
                return new ReadingHistory(move.timestamp().toEpochMilli(), true);
            }
            hasRead = true;
        }
        return new ReadingHistory(0, true);
    }
}
