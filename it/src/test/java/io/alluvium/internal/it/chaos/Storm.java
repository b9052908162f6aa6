package io.alluvium.internal.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.FaultyStorage.Action;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Keeps an ingest job running under the weather, as a supervisor would, and upsets it now and then. */
final class Storm {
    private static final int HEAD_START_MESSAGES = 20;

    /** Under faults, a job may have to start several times before it commits. */
    private static final Duration PATIENCE = Running.PATIENCE.multipliedBy(3);

    /** Takes every file that is not committed yet, and leaves every version readable. */
    private static final Retention NO_MERCY_FOR_ORPHANS =
            new Retention(Duration.ofDays(7), Duration.ZERO, Duration.ofDays(7));

    private final Stage stage;
    private final Weather weather;
    private final Broker broker;
    private final List<Object> options;
    private final Random random;
    private final Table table;
    private Running job;
    private Action beforeEachFile = () -> {};
    private volatile long committed;

    private enum Upset {
        KILL,
        RIVAL,
        VACUUM,
        BROKER_RESTART
    }

    Storm(Stage stage, Weather weather, Broker broker, List<Object> options, long seed) {
        this.stage = stage;
        this.weather = weather;
        this.broker = broker;
        this.options = options;
        random = new Random(seed);
        table = Table.open(stage.sheltered());
    }

    /** Returns when so many faults have struck, with the job killed. */
    void rage(int faults, int upsets) throws IOException {
        job = start();
        for (int done = 0; done < upsets; done++) {
            rideOut((done * faults + random.nextInt(faults)) / upsets);
            Upset upset = Upset.values()[done % Upset.values().length];
            cause(upset);
            weather.count(upset.name());
        }
        rideOut(faults);
        stage.kill(job);
        job.finish();
    }

    /** A job that survived by committing nothing would prove nothing. */
    private void rideOut(int faults) {
        for (int commits = 0; commits < 2; commits++) {
            long before = committedMessages();
            tendUntil("the job commits", () -> committed > before);
        }
        tendUntil(faults + " faults have struck", () -> weather.faults().size() >= faults);
    }

    private void cause(Upset upset) throws IOException {
        switch (upset) {
            case KILL -> killAtNextWrite();
            case RIVAL -> startRival();
            case VACUUM -> vacuum();
            case BROKER_RESTART -> broker.restart();
        }
    }

    private void killAtNextWrite() {
        Running victim = job;
        CompletableFuture<?> killed = weather.atNextWrite(() -> stage.kill(victim));
        victim.until("it is killed", killed::isDone);
        victim.finish();
        job = start();
    }

    /** The older copy commits what the newer has read already, so that only the offset check keeps them apart. */
    private void startRival() {
        Running older = job;
        beforeEachFile = () -> {
            long seen = committed;
            while (older.isAlive() && committed < seen + HEAD_START_MESSAGES) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
            }
        };
        job = start();
        tendUntil("the older copy stops", () -> !older.isAlive());
        assertEndedBy(older, "fenced");
    }

    private void vacuum() {
        for (Table each : List.of(table, Table.open(table.location().withSuffix("_dead_letters")))) {
            if (each.exists()) {
                new Vacuum(each, NO_MERCY_FOR_ORPHANS).run(() -> false);
            }
        }
    }

    /** Only a fault that strikes before Flink runs may end the command, and none may pass for damage. */
    private void tendUntil(String what, BooleanSupplier condition) {
        await(what)
                .atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .until(() -> {
                    if (!job.isAlive()) {
                        assertEndedBy(job, "Injected|Cannot reach|answered (50\\d|404\\.)");
                        job = start();
                    }
                    if (committedMessages() > committed) {
                        committed = committedMessages();
                        weather.noteProgress();
                    }
                    return condition.getAsBoolean();
                });
    }

    private static void assertEndedBy(Running ended, String cause) {
        Outcome outcome = ended.finish();
        assertThat(outcome.status()).as(outcome.err()).isEqualTo(1);
        assertThat(outcome.err().substring(outcome.err().indexOf("error: ")))
                .containsPattern(cause)
                .doesNotContain("damaged");
    }

    private long committedMessages() {
        return !table.exists()
                ? 0
                : table.snapshot().transactions().entrySet().stream()
                        .filter(transaction -> transaction.getKey().contains(":offset:"))
                        .mapToLong(Map.Entry::getValue)
                        .sum();
    }

    private Running start() {
        List<Object> all = new ArrayList<>(options);
        all.addAll(List.of("--parallelism", 1 + random.nextInt(Broker.PARTITIONS), "--commit-interval=150ms"));
        all.addAll(List.of(
                "--flink=restart-strategy.type=fixed-delay",
                "--flink=restart-strategy.fixed-delay.attempts=1000000",
                "--flink=restart-strategy.fixed-delay.delay=10ms"));
        return stage.start(all, beforeEachFile);
    }
}
