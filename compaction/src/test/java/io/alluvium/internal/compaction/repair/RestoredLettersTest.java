package io.alluvium.internal.compaction.repair;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.commit.Attempt;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.deadletters.Ledger;
import io.alluvium.internal.table.deadletters.Ledgers;
import io.alluvium.internal.table.deadletters.LetterIds;
import io.alluvium.internal.table.deadletters.LetterRestore;
import io.alluvium.internal.table.deadletters.LetterWriter;
import io.alluvium.internal.table.deadletters.Manifest;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.table.write.BufferPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoredLettersTest {
    private Table table;
    private Table letters;

    @BeforeEach
    void createTables(@TempDir Path folder) {
        table = Tables.create(folder.resolve("t"), Tables.IDS);
        letters = table.sibling(DeadLetters.locationOf(new Progress(table.snapshot(), "default")));
        DeadLetters.create(letters);
    }

    @Test
    void aReplayedLetterComesBackWhenItsRowGoesAndGoesWhenThatComesBack() {
        long before = setAside(1, 2);
        long after = replay(1);

        new Restorer(table, false).to(before);
        assertThat(offsets()).containsExactly(1L, 2L);
        new Restorer(table, false).to(after);
        assertThat(offsets()).containsExactly(2L);
    }

    @Test
    void theLettersOfMessagesThatWillBeReadAgainGo() {
        long version = setAside(1);
        setAside(2, 3);
        replay(1, 2);

        new Restorer(table, false).to(version);

        assertThat(offsets()).containsExactly(1L);
    }

    @Test
    void withKeptOffsetsLaterLettersStay() {
        long version = setAside(1);
        setAside(2);
        replay(1);

        new Restorer(table, true).to(version);

        assertThat(offsets()).containsExactly(1L, 2L);
    }

    @Test
    void aLetterThatWasListedAgainKeepsItsFirstCopy() {
        long version = setAside(1);
        setAside(1);

        new Restorer(table, false).to(version);

        assertThat(offsets()).containsExactly(1L);
    }

    @Test
    void lettersThatVacuumHasTakenDoNotStopTheRestore() {
        long version = setAside(1, 2);
        replay(1);
        new Vacuum(letters, Retention.of(Settings.DEFAULTS, Duration.ZERO, true)).run(() -> false);

        assertThat(new Restorer(table, false).to(version).committed()).isTrue();
        assertThat(offsets()).containsExactly(2L);
    }

    @Test
    void afterAnotherEnginesRestoreJustTheLettersThatAreReadAgainGo() {
        TableSnapshot restored = table.snapshot(setAside(5));
        setAside(6, 7, 8);

        readAgain(restored, Map.of("topic:0", 7L, "other:0", 0L));

        assertThat(offsets()).containsExactly(5L, 6L);
    }

    @Test
    void theLettersOfAnOverwrittenCommitGoWithItsRows() throws IOException {
        setAside(1);
        Path lost = Path.of(table.location().uri()).resolve(DeltaLog.commitPath(setAside(2, 3)));
        Files.writeString(lost, "{\"commitInfo\":{\"operation\":\"WRITE\"}}\n");
        table = table.sibling(table.location());

        readAgain(table.snapshot(), Map.of("topic:0", 2L));

        assertThat(offsets()).containsExactly(1L);
    }

    @Test
    void theRestoreThatMendsALogTakesBackTheLettersOfItsLostCommit() throws IOException {
        setAside(1);
        long lost = setAside(2);
        Tables.append(table, Tables.ids(0, 1));
        Files.writeString(
                Path.of(table.location().uri()).resolve(DeltaLog.commitPath(lost)),
                "{\"commitInfo\":{\"operation\":\"WRITE\"}}\n");

        new Restorer(table.sibling(table.location()), false).to(lost);

        assertThat(offsets()).containsExactly(1L);
    }

    private void readAgain(TableSnapshot since, Map<String, Long> positions) {
        decide(
                attempt -> LetterRestore.readAgain(attempt, "default", since, positions),
                new Ledgers(table, "default")::finish);
    }

    private long setAside(long... offsets) {
        LetterWriter writer = new LetterWriter(table, "default", new BufferPool(1 << 24));
        writer.write(letters(offsets));
        List<DataFile> files = writer.flush();
        Ledgers ledgers = new Ledgers(table, "default");
        return decide(attempt -> ledgers.decide(attempt, files, place -> Map.of()), ledgers::finish);
    }

    private long replay(long... offsets) {
        StructVector rows = letters(offsets);
        Set<String> ids = IntStream.range(0, rows.size())
                .mapToObj(row -> LetterIds.of(rows, row))
                .collect(toSet());
        Ledger ledger = Ledger.ofReplay(table.snapshot(), letters);
        return decide(attempt -> ledger.decide(attempt, Manifest.removing(ids)), ledger::finish);
    }

    private long decide(Function<Attempt, Notes> decision, Consumer<TableSnapshot> finish) {
        TableSnapshot after = Annotate.NOTES
                .commit(
                        table,
                        attempt -> decision.apply(attempt).and(new Progress(attempt.snapshot(), "default").fence()))
                .snapshot();
        finish.accept(after);
        return after.version();
    }

    private static StructVector letters(long... offsets) {
        return Rows.of(
                new StructType(DeadLetters.SCHEMA.fields().subList(0, 4)),
                LongStream.of(offsets)
                        .mapToObj(offset -> List.of("topic", 0, offset, Instant.EPOCH))
                        .toArray(List<?>[]::new));
    }

    private List<Long> offsets() {
        return Tables.read(letters.snapshot()).stream()
                .map(row -> (Long) row.get(2))
                .sorted()
                .toList();
    }
}
