package io.alluvium.internal.it.ingest;

import static io.alluvium.internal.storage.testing.FaultyStorage.Call.CREATE;
import static io.alluvium.internal.storage.testing.FaultyStorage.Call.CREATE_IF_ABSENT;
import static io.alluvium.internal.storage.testing.FaultyStorage.Call.READ;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.testing.KernelReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crashes, failing storage and rival copies. No run here is given any Flink state. */
class ExactlyOnceIT {
    private static final String SECOND_VERSION = "00000000000000000001.json";

    @TempDir
    Path folder;

    @Test
    void killsAtRandomMomentsAndChangingParallelismLoseAndDoubleNothing() throws Exception {
        Flow flow = Flow.in(folder, 4);
        Random random = new Random(20_261_225);
        AtomicBoolean producing = new AtomicBoolean(true);
        CompletableFuture<Long> produced = CompletableFuture.supplyAsync(() -> {
            long next = 0;
            for (; producing.get(); next += 200) {
                Kafka.send(flow.topic(), next, next + 200, id -> id % 50 == 7 ? Flow.BROKEN : Flow.message(id));
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
            }
            return next;
        });
        try {
            for (int parallelism : new int[] {1, 3, 2, 1}) {
                long before = Math.max(0, Tables.version(flow.table()));
                try (Child job = Child.start(flow.ingest(
                        "--parallelism", parallelism,
                        "--commit-interval", "100ms",
                        "--set", "rowgroup.max-rows=1000",
                        "--set", "rowgroup.bulk-min-rows=500",
                        "--set", "compaction.interval=1s"))) {
                    job.until("two commits", () -> Tables.version(flow.table()) >= before + 2);
                    Thread.sleep(random.nextInt(1500));
                    job.kill();
                }
            }
        } finally {
            producing.set(false);
        }
        long messages = produced.get();

        flow.catchUp().succeeded();

        assertThat(flow.ids())
                .isEqualTo(
                        LongStream.range(0, messages).filter(id -> id % 50 != 7).toArray());
        assertThat(Tables.rows(flow.deadLetters()))
                .map(letter -> letter.get("partition") + " " + letter.get("offset"))
                .doesNotHaveDuplicates()
                .hasSize((int) messages / 50);
    }

    @Test
    void aCheckpointCommitsWholeOrNotAtAll() {
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 1000);
        FaultyStorage storage = FaultyStorage.at(flow.table());
        AtomicInteger files = new AtomicInteger();
        storage.before(CREATE, ".parquet", 2, () -> {
            if (files.incrementAndGet() == 2) {
                // Lets the other writer's file reach the committer.
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
                throw new IOException("the second writer's disk is gone");
            }
        });

        Cli.run(flow.into(storage.location(), "--until-latest", "--parallelism", 2, "--commit-interval", "1h"))
                .succeeded();

        assertThat(files).hasValue(2);
        assertThat(Tables.version(flow.table())).isEqualTo(1);
        flow.assertOnceEach(1000);
    }

    @Test
    void aVersionThatIsWrittenAndReportedAsFailedKeepsItsFilesAndIsNotRepeated() {
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 100);
        FaultyStorage storage = FaultyStorage.at(flow.table());
        storage.after(CREATE_IF_ABSENT, SECOND_VERSION, 1, () -> {
            Thread committer = Thread.currentThread();
            storage.before(READ, SECOND_VERSION, Integer.MAX_VALUE, () -> {
                if (Thread.currentThread().equals(committer)) {
                    throw new IOException("the store is away");
                }
            });
            throw new IOException("the answer was lost");
        });

        try (Running job = Cli.start(flow.into(storage.location(), "--commit-interval", "200ms"))) {
            job.untilPrinted("may or may not be committed");
            job.stop().succeeded();
        }
        flow.produce(100, 200);
        flow.catchUp().succeeded();

        flow.assertOnceEach(200);
    }

    @Test
    void theOffsetsSurviveCompactionAnotherEnginesCheckpointLogCleanUpAndVacuum() throws IOException {
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 100);
        flow.catchUp().succeeded();
        Cli.run("reorganize", flow.table(), "--compress-all").succeeded();
        Cli.run("vacuum", flow.table(), "--retain", "0s", "--force").succeeded();
        long last = Tables.version(flow.table());
        KernelReader.checkpoint(flow.table(), last);
        for (long version = 0; version < last; version++) {
            Files.delete(flow.table().resolve(DeltaLog.commitPath(version)));
        }
        flow.produce(100, 200);

        flow.catchUp().succeeded();

        flow.assertOnceEach(200);
    }

    @Test
    void theOlderOfTwoCopiesStopsAndSaysWhy() {
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 100);
        try (Running older = flow.follow()) {
            flow.awaitRows(older, 100);
            try (Running newer = flow.follow()) {
                long next = 100;
                for (; older.isAlive() && newer.isAlive(); next += 10) {
                    flow.produce(next, next + 10);
                }
                older.finish().failed(1, "fenced", "a newer copy", "'default'");
                flow.awaitRows(newer, next);
                newer.stop().succeeded();
                flow.assertOnceEach(next);
            }
        }
    }

    @Test
    void aBoundedRunCommitsAtItsEndWhateverTheIntervalAndASecondCommitsNothing() {
        Flow flow = Flow.in(folder, 3);
        flow.produce(0, 250);

        assertThat(flow.catchUp("--commit-interval", "1h").succeeded().out()).contains("Committed 250 rows");
        flow.assertOnceEach(250);

        long version = Tables.version(flow.table());
        assertThat(flow.catchUp().succeeded().out()).contains("No new messages");
        assertThat(Tables.version(flow.table())).isEqualTo(version);
    }

    @Test
    void anInterruptCommitsWhatHasBeenRead() {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 250);
        Kafka.send(flow.topic(), 0, 1, id -> Flow.BROKEN);

        try (Child job = Child.start(flow.ingest("--commit-interval", "7d"))) {
            job.untilPrinted("Dead letter at topic " + flow.topic() + ", partition 0, offset 250");
            assertThat(job.stop().succeeded().out()).contains("Committed 250 rows");
        }

        flow.assertOnceEach(250);
    }

    @Test
    void idleCheckpointsMakeNoVersionButRejectedMessagesAdvanceTheOffsets() throws InterruptedException {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 10);
        try (Running job = Cli.start(flow.ingest("--commit-interval", "20ms"))) {
            flow.awaitRows(job, 10);
            long version = Tables.version(flow.table());
            Thread.sleep(3000);
            assertThat(Tables.version(flow.table())).isEqualTo(version);

            Kafka.send(flow.topic(), 0, 2, id -> id == 0 ? Flow.BROKEN : null);
            job.until(
                    "the offset moves",
                    () -> Cli.run("offsets", flow.table(), "--json")
                            .column("next_offset")
                            .contains("12"));
            assertThat(job.stop().succeeded().out()).contains("1 tombstone", "1 dead letter");
        }
        flow.assertOnceEach(10);
    }
}
