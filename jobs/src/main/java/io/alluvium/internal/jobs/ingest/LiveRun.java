package io.alluvium.internal.jobs.ingest;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.jobs.pipeline.Route;
import io.alluvium.internal.sink.Tally;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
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
    private @Nullable SlowCommits slowCommits;
    private @Nullable ScheduledExecutorService timer;
    private boolean bounded;
    private String lastTopic = "";

    private LiveRun(UUID id, IngestListener listener) {
        this.id = id;
        this.listener = listener;
    }

    static LiveRun watch(UUID id, IngestListener listener) {
        LiveRun run = new LiveRun(id, listener);
        WATCHED.put(id, run);
        return run;
    }

    static LiveRun watch(Submission submission, IngestListener listener) {
        LiveRun run = watch(submission.id(), listener);
        run.tellOfSlowCommits(submission.pipeline());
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
        if (slowCommits != null && tally.messages() > 0) {
            slowCommits.read(bounded && unread == 0);
            lastTopic = partition.topic();
        }
        tell();
    }

    synchronized void committed(Tally tally) {
        committed = committed.plus(tally);
        settled();
    }

    synchronized Tally committed() {
        return committed;
    }

    /** What was read and not committed will be read again. */
    synchronized void interrupted() {
        read = committed;
        if (slowCommits != null) {
            slowCommits.committed(true);
        }
    }

    private void settled() {
        if (slowCommits != null) {
            slowCommits.committed(uncommitted() == 0);
        }
        tell();
    }

    private long uncommitted() {
        return Math.max(0, read.messages() - committed.messages());
    }

    /** By a timer, since the operators are silent for as long as they write the files. */
    private synchronized void tellOfSlowCommits(Pipeline pipeline) {
        bounded = pipeline.until() != null;
        SlowCommits commits = new SlowCommits(pipeline.execution().commitInterval(), Ticker.systemTicker());
        slowCommits = commits;
        timer = Executors.newSingleThreadScheduledExecutor(
                new ThreadFactoryBuilder().setDaemon(true).build());
        var unused = timer.scheduleWithFixedDelay(() -> review(commits, pipeline.route()), 1, 1, SECONDS);
    }

    private synchronized void review(SlowCommits commits, Route route) {
        commits.overdue()
                .ifPresent(waited -> notice("A commit is taking long. Read but not yet in the table after "
                        + waited.toSeconds() + "s: " + uncommitted() + " messages. The usual cause is a file for each"
                        + " of very many partitions. To check for that once it is done: "
                        + ShellWords.line("alluvium", "advise", route.tableOf(lastTopic))));
    }

    private void tell() {
        listener.progress(read.rows(), unread + uncommitted());
    }

    @Override
    public synchronized void close() {
        if (timer != null) {
            timer.shutdown();
        }
        WATCHED.remove(id);
    }
}
