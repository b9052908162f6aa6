package io.alluvium.internal.compaction.repair;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.deadletters.Ledger;
import io.alluvium.internal.table.deadletters.LetterIds;
import io.alluvium.internal.table.deadletters.Manifest;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
        letters = Ledger.ofPipeline(new Progress(table.snapshot(), "default")).letters();
        DeadLetters.create(letters);
    }

    @Test
    void aReplayedLetterComesBackWhenItsRowGoesAndGoesWhenThatComesBack() {
        long before = setAside(1, 2);
        long after = replay(1);

        new Restore(table, false).to(before);
        assertThat(offsets()).containsExactly(1L, 2L);
        new Restore(table, false).to(after);
        assertThat(offsets()).containsExactly(2L);
    }

    @Test
    void theLettersOfMessagesThatWillBeReadAgainGo() {
        long version = setAside(1);
        setAside(2, 3);
        replay(1, 2);

        new Restore(table, false).to(version);

        assertThat(offsets()).containsExactly(1L);
    }

    @Test
    void withKeptOffsetsLaterLettersStay() {
        long version = setAside(1);
        setAside(2);
        replay(1);

        new Restore(table, true).to(version);

        assertThat(offsets()).containsExactly(1L, 2L);
    }

    @Test
    void aLetterThatWasListedAgainKeepsItsFirstCopy() {
        long version = setAside(1);
        setAside(1);

        new Restore(table, false).to(version);

        assertThat(offsets()).containsExactly(1L);
    }

    @Test
    void lettersThatVacuumHasTakenDoNotStopTheRestore() {
        long version = setAside(1, 2);
        replay(1);
        new Vacuum(letters, Retention.of(Settings.DEFAULTS, Duration.ZERO, true)).run(() -> false);

        assertThat(new Restore(table, false).to(version).committed()).isTrue();
        assertThat(offsets()).containsExactly(2L);
    }

    private long setAside(long... offsets) {
        Ledger ledger = Ledger.ofPipeline(new Progress(table.snapshot(), "default"));
        return decide(
                ledger, Manifest.adding(Tables.write(letters, letters(offsets)).files(), Map.of()));
    }

    private long replay(long... offsets) {
        StructVector rows = letters(offsets);
        Set<String> ids = IntStream.range(0, rows.size())
                .mapToObj(row -> LetterIds.of(rows, row))
                .collect(toSet());
        return decide(Ledger.ofReplay(table.snapshot(), letters), Manifest.removing(ids));
    }

    private long decide(Ledger ledger, Manifest manifest) {
        long id = ledger.prepare(table.snapshot(), manifest);
        TableSnapshot after = table.commit(snapshot -> {
                    Commit commit = Commit.of("WRITE");
                    new Progress(snapshot, "default").fence(commit);
                    ledger.decide(commit, snapshot, id);
                    return commit;
                })
                .snapshot();
        ledger.finish(after);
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
