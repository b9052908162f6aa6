package io.alluvium.internal.deltalog.versions;

import static io.alluvium.internal.deltalog.versions.Logs.latest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.storage.testing.FaultyStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointsTest {
    @TempDir
    Path folder;

    private Logs logs;

    @BeforeEach
    void createLog() throws IOException {
        logs = new Logs(folder);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tombstonesPassFromCheckpointToCheckpointUntilTheyExpire(boolean withFiles) throws IOException {
        logs.commit(open(withFiles), List.of(), logs.add(open(withFiles), 1));
        logs.appendUntil(open(withFiles), 10);
        logs.appendUntil(open(withFiles), 20);
        assertThat(tombstones(open(withFiles))).hasSize(1);

        logs.now = logs.now.plus(Duration.ofDays(8));
        logs.appendUntil(open(withFiles), 30);
        assertThat(tombstones(open(withFiles))).isEmpty();
    }

    @Test
    void manyTombstonesAreNotHeldYetPassFromCheckpointToCheckpoint() throws IOException {
        DeltaLog log = logs.openWithFiles();
        List<DataFile> removed = logs.add(log, LogState.MAX_HELD_TOMBSTONES + 1);
        logs.commit(log, List.of(), removed);
        logs.appendUntil(log, 20);
        logs.deleteCommitsBefore(20);

        assertThat(latest(log).heldTombstones()).isEmpty();
        assertThat(tombstones(logs.open()))
                .extracting(tombstone -> tombstone.file().id())
                .isEqualTo(removed.stream().map(DataFile::id).toList());
    }

    @Test
    void aFewTombstonesAmongManyFilesAreOnlyCountedOnOpeningYetReachTheNextCheckpoint() throws IOException {
        DeltaLog log = logs.openWithFiles();
        logs.commit(
                log, List.of(), logs.add(log, LogState.MAX_HELD_TOMBSTONES + 1).subList(0, 3));
        logs.appendUntil(log, 10);
        DeltaLog reopened = logs.openWithFiles();
        assertThat(latest(reopened).removalCount()).isEqualTo(3);
        assertThat(latest(reopened).heldTombstones()).isEmpty();

        logs.appendUntil(reopened, 20);
        logs.deleteCommitsBefore(20);
        assertThat(tombstones(logs.open())).hasSize(3);
    }

    @Test
    void manyTombstonesOutliveADamagedCheckpointAndAreThoseOfTheVersionAskedFor() throws IOException {
        DeltaLog log = logs.openWithFiles();
        List<DataFile> removed = logs.add(log, LogState.MAX_HELD_TOMBSTONES + 2);
        LogState allButOne = logs.commit(log, List.of(), removed.subList(1, removed.size()));
        logs.commit(log, List.of(), removed.subList(0, 1));
        logs.appendUntil(log, 11);
        Files.writeString(logs.checkpointFile(10), "PAR1 and no more");

        assertThat(log.tombstones(allButOne)).hasSize(removed.size() - 1);
        assertThat(tombstones(log)).hasSameSizeAs(removed);
    }

    @Test
    void aCheckpointThatACrashLeftOutIsWrittenByTheNextCommit() throws IOException {
        logs.faults.fail(FaultyStorage.Call.CREATE_IF_ABSENT, "checkpoint", 1);
        logs.appendUntil(logs.open(), 10);
        assertThat(logs.open().list().checkpoints()).isEmpty();

        logs.appendUntil(logs.open(), 12);
        assertThat(logs.open().list().checkpoints()).containsOnlyKeys(11L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTornCheckpointIsPassedOverByReadersAndByTheNextCheckpoint(boolean withFiles) throws IOException {
        logs.appendUntil(logs.open(), 11);
        Files.writeString(logs.checkpointFile(10), "PAR1 and no more");
        DeltaLog log = open(withFiles);
        assertThat(log.isSoundCheckpoint(log.list(), 10)).isFalse();

        logs.appendUntil(log, 20);
        logs.deleteCommitsBefore(20);
        assertThat(log.isSoundCheckpoint(log.list(), 20)).isTrue();
        assertThat(latest(logs.open()).files()).hasSize(20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theIntervalGrowsWithTheFiles(boolean withFiles) throws IOException {
        logs.add(logs.open(), 1500);
        logs.appendUntil(open(withFiles), 15);
        logs.appendUntil(open(withFiles), 30);

        assertThat(logs.open().list().checkpoints()).containsOnlyKeys(15L, 30L);
    }

    /** The writer has the lost commit's transactions, and the log no longer has its files. */
    @Test
    void noCheckpointIsStreamedOverARivalsCommitThatWasOverwritten() throws IOException {
        DeltaLog log = logs.open();
        logs.appendUntil(logs.open(), 9);
        assertThat(latest(log).version()).isEqualTo(9);
        logs.overwrite(7);

        logs.add(log, 1);
        assertThat(log.list().checkpoints()).isEmpty();
        assertThat(latest(logs.open()).overwritten()).hasValue(7);
        assertThat(latest(log).overwritten()).hasValue(7);
    }

    @Test
    void aLargeCheckpointHasSmallRowgroupsAndOnlyTheLastIsReadWithoutFiles() throws IOException {
        DeltaLog log = logs.open();
        String statistics = "{\"numRecords\":9,\"minValues\":{\"text\":\"" + "x".repeat(20_000) + "\"}}";
        logs.commit(
                log,
                Stream.generate(() -> new DataFile(
                                UUID.randomUUID().toString(), Partition.NONE, 1, 1, 9, statistics, Map.of(), null))
                        .limit(700)
                        .toList(),
                List.of());
        log.checkpoint(latest(log));
        logs.deleteCommitsBefore(1);
        byte[] bytes = Files.readAllBytes(logs.checkpointFile(1));
        try (RowgroupFileReader file = RowgroupFileReader.open(new LocalInputFile(logs.checkpointFile(1)))) {
            assertThat(file.rowgroupCount()).isEqualTo(4);
            Arrays.fill(
                    bytes, 4, (int) (4 + file.rowgroupBytes(0) + file.rowgroupBytes(1) + file.rowgroupBytes(2)), (byte)
                            0);
        }
        Files.write(logs.checkpointFile(1), bytes);

        LogState state = latest(logs.open());
        assertThat(state.transactions()).containsOnlyKeys("offset");
        assertThatThrownBy(state::files).hasMessageContaining("checkpoint.parquet");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void aStreamedCheckpointHoldsWhatReplayingEveryCommitGives(long seed) throws IOException {
        Random random = new Random(seed);
        DeltaLog writer = logs.open();
        DeltaLog follower = logs.openWithFiles();
        List<DataFile> gone = new ArrayList<>();
        while (latest(follower).version() < 30) {
            List<DataFile> added = new ArrayList<>(List.of(Logs.file()));
            List<DataFile> removed = new ArrayList<>();
            for (DataFile file : latest(follower).files()) {
                switch (random.nextInt(16)) {
                    case 0 -> removed.add(file);
                    case 1 -> added.add(file.withTags(Map.of("tag", "added again")));
                    case 2, 3 -> {
                        removed.add(file);
                        added.add(
                                random.nextBoolean()
                                        ? file
                                        : file.withDeletionVector(DeletionVector.inFile(UUID.randomUUID(), 1, 9, 1)));
                    }
                    default -> {}
                }
            }
            DataFile back = gone.isEmpty() ? added.get(0) : gone.get(random.nextInt(gone.size()));
            if (latest(follower).file(back.id()).isEmpty() && !added.contains(back)) {
                added.add(back);
            }
            gone.addAll(removed);
            logs.commit(writer, added, removed);
        }
        LogState replayed = latest(follower);
        logs.deleteCommitsBefore(30);
        LogState stored = latest(logs.openWithFiles());

        assertThat(latest(writer).holdsFiles()).isFalse();
        assertThat(stored.files()).isEqualTo(replayed.files());
        assertThat(stored.transactions()).isEqualTo(replayed.transactions());
        assertThat(stored.metadata().properties()).isEqualTo(replayed.metadata().properties());
        assertThat(Lists.transform(stored.heldTombstones().orElseThrow(), Tombstone::toJson))
                .isNotEmpty()
                .isEqualTo(Lists.transform(replayed.heldTombstones().orElseThrow(), Tombstone::toJson));
    }

    private DeltaLog open(boolean withFiles) {
        return withFiles ? logs.openWithFiles() : logs.open();
    }

    private static List<Tombstone> tombstones(DeltaLog log) throws IOException {
        return log.tombstones(latest(log));
    }
}
