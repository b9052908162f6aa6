package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.sink.Tally;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The line from a job's operators to whoever submitted it, when both are in one JVM. Flink's own counters reach a
 * client only with heartbeats, which is too seldom for a progress line. On a cluster, notices go to the log.
 */
final class LiveRun implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LiveRun.class);
    private static final Map<UUID, LiveRun> WATCHED = new ConcurrentHashMap<>();

    private final UUID id;
    private final IngestListener listener;
    private final Map<TopicPartition, Long> backlogs = new HashMap<>();
    private Tally committed = Tally.NONE;
    private Tally read = Tally.NONE;
    private long unread;

    private LiveRun(UUID id, IngestListener listener) {
        this.id = id;
        this.listener = listener;
    }

    static LiveRun watch(UUID id, IngestListener listener) {
        LiveRun run = new LiveRun(id, listener);
        WATCHED.put(id, run);
        return run;
    }

    static LiveRun find(UUID id) {
        return WATCHED.getOrDefault(id, new LiveRun(id, LOG::warn));
    }

    void notice(String text) {
        listener.notice(text);
    }

    void read(TopicPartition partition, long newRows, long backlog) {
        read(partition, new Tally(newRows, newRows, 0, 0, 0), backlog);
    }

    synchronized void read(TopicPartition partition, Tally tally, long backlog) {
        Long before = backlogs.put(partition, backlog);
        unread += backlog - (before == null ? 0 : before);
        read = read.plus(tally);
        tell();
    }

    synchronized void committed(Tally tally) {
        committed = committed.plus(tally);
        tell();
    }

    synchronized Tally committed() {
        return committed;
    }

    /** What was read and not committed will be read again. */
    synchronized void interrupted() {
        read = committed;
    }

    private void tell() {
        listener.progress(read.rows(), unread + Math.max(0, read.messages() - committed.messages()));
    }

    @Override
    public void close() {
        WATCHED.remove(id);
    }
}
