package io.alluvium.flink;

import static io.alluvium.flink.testing.Flink.MANUAL_CHECKPOINTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.flink.testing.Flink;
import io.alluvium.flink.testing.Ids;
import io.alluvium.flink.testing.Tap;
import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.KernelReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sink on real Flink, behind a source that cannot be asked to read again, on storage that fails. */
class ExactlyOnceSinkIT {
    @TempDir
    Path folder;

    @TempDir
    Path savepoints;

    private FaultyStorage storage;
    private AlluviumSink<RowData> sink;

    @BeforeEach
    void chooseTable() {
        storage = FaultyStorage.at(folder);
        sink = AlluviumSink.forRowData(storage.location().toString(), Ids.TYPE);
    }

    @Test
    void aCheckpointCommitsWholeOrNotAtAllAndAnIdleOneNothing() throws Exception {
        try (Flink job = start(MANUAL_CHECKPOINTS)) {
            Tap.pour(job, 0, 100);
            AtomicInteger files = new AtomicInteger();
            storage.before(Call.CREATE, "delta-", 2, () -> {
                if (files.incrementAndGet() == 2) {
                    throw new IOException("the second writer fails");
                }
            });
            assertThatThrownBy(job::checkpoint).isInstanceOf(CompletionException.class);
            job.until(() -> job.restarts() == 1);
            assertThat(Ids.count(folder)).isZero();

            Tap.pour(job, 100, 200);
            for (int checkpoint = 0; checkpoint < 5; checkpoint++) {
                job.checkpoint();
            }
            Tap.endAt(200);
            job.succeeds();
        }
        Ids.assertOnceEach(folder, 200);
        assertThat(operations()).containsExactly("STREAMING UPDATE", "CREATE TABLE");
    }

    /** The store writes the version, and then neither admits it nor lets it be read. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "execution.runtime-mode=BATCH",
                "execution.runtime-mode=AUTOMATIC," + MANUAL_CHECKPOINTS,
                "execution.runtime-mode=STREAMING",
                MANUAL_CHECKPOINTS,
                "execution.checkpointing.checkpoints-after-tasks-finish=false," + MANUAL_CHECKPOINTS
            })
    void aBoundedRunWhoseLastCommitHasAnUnknownOutcomeEndsWithEveryRowOnce(String options) throws Exception {
        AtomicBoolean dark = new AtomicBoolean();
        AtomicInteger unanswered = new AtomicInteger();
        storage.after(Call.CREATE_IF_ABSENT, "00001.json", 1, () -> {
            dark.set(true);
            throw new IOException("no answer");
        });
        storage.before(Call.READ, "00001.json", Integer.MAX_VALUE, () -> {
            if (dark.get() && unanswered.incrementAndGet() <= 4) {
                throw new IOException("no answer");
            }
        });
        StreamExecutionEnvironment flink = Flink.environment(options.split(",", -1));
        sink.attachTo(Ids.rows(flink.fromSequence(0, 249)));

        try (Flink job = Flink.submit(flink)) {
            job.succeeds();
            assertThat(job.restarts()).isPositive();
        }
        Ids.assertOnceEach(folder, 250);
        assertThat(operations()).containsExactly("STREAMING UPDATE", "CREATE TABLE");
    }

    @Test
    void rescalingWithCommitsPendingKeepsTheCountAndStoppingLeavesAllRowsReadable() throws Exception {
        String savepoint;
        try (Flink job = start(MANUAL_CHECKPOINTS, "parallelism.default=1")) {
            Tap.pour(job, 0, 100);
            savepoint = job.savepoint(savepoints);
        }
        assertThat(Ids.count(folder)).isZero();
        try (Flink job = start(MANUAL_CHECKPOINTS, "parallelism.default=3", savepoint)) {
            Tap.pour(job, 100, 200);
            savepoint = job.savepoint(savepoints);
        }
        try (Flink job = start(MANUAL_CHECKPOINTS, "parallelism.default=2", savepoint)) {
            Tap.pour(job, 200, 300);
            savepoint = job.stop(savepoints, false);
        }
        Ids.assertOnceEach(folder, 300);
        try (Flink job = start(MANUAL_CHECKPOINTS, savepoint)) {
            Tap.pour(job, 300, 400);
            job.stop(savepoints, true);
        }
        Ids.assertOnceEach(folder, 400);
    }

    @Test
    void aSavepointRestoresWholeWhenCompactionIsTurnedOffOrOn() throws Exception {
        String savepoint;
        try (Flink job = start(MANUAL_CHECKPOINTS)) {
            Tap.pour(job, 0, 100);
            savepoint = job.savepoint(savepoints);
        }
        sink.inlineCompaction(false);
        try (Flink job = start(MANUAL_CHECKPOINTS, savepoint)) {
            Tap.pour(job, 100, 200);
            savepoint = job.savepoint(savepoints);
        }
        sink.inlineCompaction(true).setting("deltastore.max-files", "2");
        try (Flink job = start(MANUAL_CHECKPOINTS, savepoint)) {
            Tap.endAt(300);
            job.succeeds();
        }

        Ids.assertOnceEach(folder, 300);
        assertThat(operations()).as("the last commit is tidied").startsWith("COMPACT", "STREAMING UPDATE");
    }

    @Test
    void aSavepointThatTheTableHasMovedPastIsRefusedUnlessDuplicatesAreAccepted() throws Exception {
        String older;
        try (Flink job = start(MANUAL_CHECKPOINTS)) {
            Tap.pour(job, 0, 100);
            older = job.savepoint(savepoints);
            Tap.pour(job, 100, 200);
            job.stop(savepoints, false);
        }
        try (Flink job = start(MANUAL_CHECKPOINTS, older)) {
            assertThat(job.failure()).contains("has moved past this sink's state", "acceptDuplicates(true)");
            assertThat(job.restarts()).isZero();
        }
        Ids.assertOnceEach(folder, 200);

        sink.acceptDuplicates(true);
        try (Flink job = start(MANUAL_CHECKPOINTS, older)) {
            Tap.endAt(300);
            job.succeeds();
        }
        assertThat(KernelReader.read(folder)).hasSize(400).containsOnlyOnce(List.of(99L), List.of(200L));
    }

    @Test
    void aFileThatIsMissingAtRestoreEndsTheJobByItsName() throws Exception {
        String savepoint;
        try (Flink job = start(MANUAL_CHECKPOINTS)) {
            Tap.pour(job, 0, 100);
            savepoint = job.savepoint(savepoints);
        }
        Path lost;
        try (Stream<Path> files = Files.list(folder)) {
            lost = files.filter(Files::isRegularFile).findFirst().orElseThrow();
        }
        Files.delete(lost);

        try (Flink job = start(MANUAL_CHECKPOINTS, savepoint)) {
            assertThat(job.failure()).contains("the file " + lost.getFileName() + " is missing", "Start without state");
        }
        assertThat(Ids.count(folder)).isZero();

        try (Flink job = start(MANUAL_CHECKPOINTS)) {
            Tap.endAt(100);
            job.succeeds();
        }
        Ids.assertOnceEach(folder, 100);
    }

    @Test
    void theStateOfAnotherTableIsRefusedUntilANewUidDropsIt(@TempDir Path other) throws Exception {
        String savepoint;
        sink.uid("first");
        try (Flink job = start(MANUAL_CHECKPOINTS)) {
            Tap.pour(job, 0, 100);
            savepoint = job.stop(savepoints, false);
        }
        sink = AlluviumSink.forRowData(other.toString(), Ids.TYPE).uid("first");
        try (Flink job = start(MANUAL_CHECKPOINTS, savepoint)) {
            assertThat(job.failure()).contains("belongs to another table", "another uid and allow non-restored state");
        }

        sink.uid("second");
        try (Flink job = start(MANUAL_CHECKPOINTS, savepoint, "execution.state-recovery.ignore-unclaimed-state=true")) {
            Tap.endAt(102);
            job.succeeds();
        }
        assertThat(KernelReader.read(other)).containsExactlyInAnyOrder(List.of(100L), List.of(101L));
    }

    @Test
    void withoutCheckpointsAnUnboundedStreamIsCommittedByTheClockAndARestartIsRefused() throws Exception {
        sink.commitInterval(Duration.ofMillis(100));
        try (Flink job = start()) {
            Tap.pour(job, 0, 100);
            job.until(() -> Ids.count(folder) == 100);
            storage.fail(Call.CREATE, "delta-", 2);
            Tap.endAt(101);
            assertThat(job.failure()).contains("has moved past");
        }
        Ids.assertOnceEach(folder, 100);
    }

    @Test
    void withoutCheckpointsASavepointIsDeclinedAndTheJobGoesOnToAStopThatCanBeRestored() throws Exception {
        String savepoint;
        try (Flink job = start()) {
            Tap.pour(job, 0, 100);
            assertThatThrownBy(() -> job.savepoint(savepoints))
                    .hasStackTraceContaining("The job takes no checkpoints")
                    .hasStackTraceContaining("flink stop");
            Tap.pour(job, 100, 200);
            savepoint = job.stop(savepoints, false);
            assertThat(job.restarts()).isZero();
        }
        Ids.assertOnceEach(folder, 200);
        try (Flink job = start(MANUAL_CHECKPOINTS, savepoint)) {
            Tap.pour(job, 200, 300);
            savepoint = job.savepoint(savepoints);
        }
        try (Flink job = start(MANUAL_CHECKPOINTS, savepoint)) {
            Tap.endAt(400);
            job.succeeds();
        }
        Ids.assertOnceEach(folder, 400);
    }

    @Test
    void unalignedCheckpointsCompactionAndRandomStorageFaultsLoseAndDoubleNothing() throws Exception {
        Random random = new Random(6);
        FaultyStorage.Action sometimes = () -> {
            if (random.nextInt(25) == 0) {
                throw new IOException("injected");
            }
        };
        sink.setting("compaction.interval", "50ms").setting("deltastore.max-files", "2");
        StreamExecutionEnvironment flink = Flink.environment(
                "execution.checkpointing.interval=20 ms",
                "execution.checkpointing.unaligned.enabled=true",
                "execution.checkpointing.tolerable-failed-checkpoints=1000",
                "restart-strategy.fixed-delay.attempts=1000");
        sink.attachTo(Ids.rows(Tap.in(flink)).rebalance());
        for (Call call : List.of(Call.CREATE, Call.CREATE_IF_ABSENT, Call.STAT)) {
            storage.before(call, call == Call.STAT ? ".parquet" : "", Integer.MAX_VALUE, sometimes);
        }
        storage.after(Call.CREATE_IF_ABSENT, "", Integer.MAX_VALUE, sometimes);

        long rows = 0;
        try (Flink job = Flink.submit(flink)) {
            while (job.restarts() < 5 || !operations().contains("COMPACT")) {
                assertThat(rows)
                        .as("rows before five restarts and a compaction")
                        .isLessThan(100_000);
                long target = rows + 500;
                Tap.pour(job, rows, target);
                job.until(() -> Ids.count(folder) >= target);
                rows = target;
            }
            Tap.endAt(rows + 500);
            job.succeeds();
        }
        Ids.assertOnceEach(folder, rows + 500);
    }

    @Test
    void twoSinksOfOneJobKeepTheirOwnStateWhenTheirOrderChanges(@TempDir Path second) throws Exception {
        AlluviumSink<RowData> other = AlluviumSink.forRowData(second.toString(), Ids.TYPE);
        String savepoint;
        try (Flink job = start(List.of(sink, other), MANUAL_CHECKPOINTS)) {
            Tap.pour(job, 0, 100);
            savepoint = job.savepoint(savepoints);
        }
        try (Flink job = start(List.of(other, sink), MANUAL_CHECKPOINTS, savepoint)) {
            Tap.endAt(200);
            job.succeeds();
        }
        Ids.assertOnceEach(folder, 200);
        Ids.assertOnceEach(second, 200);
        assertThatThrownBy(() -> start(List.of(other, other))).hasMessageContaining("a uid of its own");
    }

    private Flink start(String... options) {
        return start(List.of(sink), options);
    }

    private static Flink start(List<AlluviumSink<RowData>> sinks, String... options) {
        StreamExecutionEnvironment flink = Flink.environment(options);
        DataStream<RowData> rows = Ids.rows(Tap.in(flink));
        sinks.forEach(each -> each.attachTo(rows));
        return Flink.submit(flink);
    }

    private List<String> operations() {
        Table table = Table.open(TableLocation.of(folder));
        return table.history().stream().map(CommitInfo::operation).toList();
    }
}
