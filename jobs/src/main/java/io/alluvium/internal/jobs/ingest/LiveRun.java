package io.alluvium.internal.jobs.ingest;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.jobs.pipeline.Route;
import io.alluvium.internal.sink.Tally;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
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
    private final SlowCommits slowCommits;
    private final Map<TopicPartition, Long> backlogs = new HashMap<>();
    private @Nullable ScheduledExecutorService timer;
    private Tally committed = Tally.NONE;
    private Tally read = Tally.NONE;
    private long unread;
    private String lastTopic = "";

    private LiveRun(UUID id, IngestListener listener, SlowCommits slowCommits) {
        this.id = id;
        this.listener = listener;
        this.slowCommits = slowCommits;
    }

    static LiveRun watch(Submission submission, IngestListener listener) {
        return watch(submission.id(), submission.pipeline(), listener, Ticker.systemTicker());
    }

    /** Slow commits are noticed by a timer, since the operators are silent for as long as they write the files. */
    static LiveRun watch(UUID id, Pipeline pipeline, IngestListener listener, Ticker clock) {
        LiveRun run = new LiveRun(
                id, listener, new SlowCommits(pipeline.execution().commitInterval(), pipeline.until() != null, clock));
        run.timer = Executors.newSingleThreadScheduledExecutor(
                new ThreadFactoryBuilder().setDaemon(true).build());
        var unused = run.timer.scheduleWithFixedDelay(() -> run.review(pipeline.route()), 1, 1, SECONDS);
        WATCHED.put(run.id, run);
        return run;
    }

    static LiveRun find(UUID id) {
        return WATCHED.getOrDefault(
                id, new LiveRun(id, LOG::warn, new SlowCommits(Duration.ZERO, false, Ticker.systemTicker())));
    }

    void notice(String text) {
        listener.notice(text);
    }

    synchronized void read(TopicPartition partition, Tally tally, long backlog) {
        Long before = backlogs.put(partition, backlog);
        unread += backlog - (before == null ? 0 : before);
        read = read.plus(tally);
        if (tally.messages() > 0) {
            slowCommits.read(unread == 0);
            lastTopic = partition.topic();
        }
        tell();
    }

    synchronized void committed(Tally tally) {
        committed = committed.plus(tally);
        slowCommits.committed(uncommitted() == 0);
        tell();
    }

    synchronized Tally committed() {
        return committed;
    }

    /** What was read and not committed will be read again. */
    synchronized void interrupted() {
        read = committed;
        slowCommits.committed(true);
    }

    @Override
    public void close() {
        if (timer != null) {
            timer.shutdown();
        }
        WATCHED.remove(id);
    }

    private long uncommitted() {
        return Math.max(0, read.messages() - committed.messages());
    }

    private void tell() {
        listener.progress(read.rows(), unread + uncommitted());
    }

    private synchronized void review(Route route) {
        slowCommits
                .overdue()
                .ifPresent(waited -> notice(String.format(
                        Locale.ROOT,
                        "A commit is taking long. Messages that were read and are not in the table after %ds: %,d. The"
                                + " usual cause is a file for each of very many partitions. To check for that once it is"
                                + " done: %s",
                        waited.toSeconds(),
                        uncommitted(),
                        ShellWords.line("alluvium", "advise", route.tableOf(lastTopic)))));
    }
}
