package io.alluvium.internal.compaction.repair;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.alluvium.internal.compaction.Fixture;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifierTest {
    private Fixture table;
    private DataFile first;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = new Fixture(folder, "delta.enableDeletionVectors=true", "delta.enableChangeDataFeed=true");
        table.append(1000, 1000);
        first = table.rowgroups().get(0).files().get(0);
    }

    @Test
    void aSoundTableHasNoFaults() {
        table.delete(id -> id == 3);
        assertThat(verify(true)).isEmpty();
    }

    @Test
    void truncatedAndMissingFilesAreNamed() throws IOException {
        table.truncate(first);
        String second = table.rowgroups().get(0).files().get(1).id();
        Files.delete(table.folder.resolve(second));
        assertThat(verify(false))
                .containsExactlyInAnyOrder(
                        new Verifier.Fault(
                                first.id(),
                                "It has " + first.size() / 2 + " bytes, but the log says " + first.size() + "."),
                        new Verifier.Fault(second, "It is missing."));
    }

    @Test
    void aFlippedBitInAPageIsFoundOnlyByADeepCheck() throws IOException {
        Path file = table.folder.resolve(first.id());
        byte[] bytes = Files.readAllBytes(file);
        bytes[45] ^= 1;
        Files.write(file, bytes);
        assertThat(verify(false)).isEmpty();
        assertThat(verify(true)).extracting(Verifier.Fault::file).containsExactly(first.id());
    }

    @Test
    void aMissingBitmapIsAFaultOfItsFile() throws IOException {
        table.delete(id -> id == 3);
        Files.delete(table.folder.resolve(Iterables.find(table.storedFiles(), name -> name.endsWith(".bin"))));
        assertThat(verify(false))
                .singleElement()
                .extracting(Verifier.Fault::fault)
                .asString()
                .contains("deletion vector", "missing");
    }

    @Test
    void aDamagedChangeFileIsNamed() throws IOException {
        WrittenFiles changes = Tables.write(table.table, Tables.ids(0, 1));
        Tables.commit(
                table.table,
                snapshot -> new Actions(
                        List.of(),
                        List.of(),
                        changes.files(),
                        List.of(),
                        Notes.of("WRITE").transaction("test", 1)));
        assertThat(verify(true)).isEmpty();
        String name = table.truncate(changes.files().get(0));
        assertThat(verify(false)).extracting(Verifier.Fault::file).containsExactly(name);
    }

    @Test
    void aMissingChangeFileIsAFaultUnlessVacuumTookIt() {
        Tables.delete(table.table, "id = 1");
        List<DataFile> lost = table.table.entry(3).orElseThrow().changeFiles();
        Tables.delete(table.table, "id = 2");
        Tables.lose(table.table, lost);
        assertThat(verify(false)).containsExactly(new Verifier.Fault(lost.get(0).id(), "It is missing."));

        new Vacuum(table.table, Retention.of(Settings.DEFAULTS, Duration.ZERO, true)).run(() -> false);

        assertThat(verify(false)).isEmpty();
    }

    @Test
    void norIsItAFaultIfAnotherEnginesVacuumMayHaveTakenIt() {
        Tables.delete(table.table, "id = 1");
        Tables.lose(table.table, table.table.entry(3).orElseThrow().changeFiles());
        logVacuum(Duration.ofHours(1));
        assertThat(verify(false)).hasSize(1);

        logVacuum(Duration.ZERO);

        assertThat(verify(false)).isEmpty();
    }

    private void logVacuum(Duration retention) {
        Annotate.NOTES.commit(
                table.table,
                attempt -> Notes.of("VACUUM START")
                        .parameter("specifiedRetentionMillis", Long.toString(retention.toMillis()))
                        .transaction("other", attempt.snapshot().version()));
    }

    private List<Verifier.Fault> verify(boolean deep) {
        return new Verifier(table.later("0s").snapshot(), deep).verify(file -> {}, () -> false);
    }
}
