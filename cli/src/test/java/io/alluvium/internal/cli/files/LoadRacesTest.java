package io.alluvium.internal.cli.files;

import static io.alluvium.internal.schemas.testing.Decoding.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What happens to a table while a load runs, or right after its commit. */
class LoadRacesTest {
    private final Loading loading;
    private final FaultyStorage storage;

    LoadRacesTest(@TempDir Path folder) {
        loading = new Loading(folder);
        storage = FaultyStorage.at(loading.table());
    }

    @Test
    void aTableThatIsCreatedWithAKeyMeanwhileIsMergedInto() throws IOException {
        Path rival = loading.file("rival.json", "{'id':1,'v':'old'}");
        beforeTheCommit(() -> loading.load(rival, "--primary-key", "id").succeeded());

        load(loading.file("a.json", "{'id':1,'v':'new'} {'id':2,'v':'a'} {'id':2,'v':'b'}"))
                .succeeded();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L, "new"), row(2L, "b"));
        assertThat(Cli.run("vacuum", loading.table(), "--retain", "0s", "--force")
                        .succeeded()
                        .out())
                .doesNotContainPattern("[1-9] orphan");
    }

    @Test
    void aTableThatIsCreatedWithPartitionsAndTypesMeanwhileGetsRowsThatFitThem() throws IOException {
        Path rival = loading.file("rival.json", "{'n':0.5,'p':'a'}");
        beforeTheCommit(() -> loading.load(rival, "--partition-by", "p").succeeded());

        load(loading.file("a.json", "{'n':1,'p':'b'}")).succeeded();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(0.5, "a"), row(1.0, "b"));
    }

    @Test
    void aTableThatIsCreatedWithAConstraintMeanwhileChecksTheRows() throws IOException {
        Path rival = loading.file("rival.json", "{'n':1}");
        beforeTheCommit(() ->
                loading.load(rival, "--set", "delta.constraints.small=n < 5").succeeded());

        load(loading.file("a.json", "{'n':7}")).failed(1, "a.json, record 1", "n < 5");

        assertThat(loading.rows()).containsExactly(row(1L));
    }

    @Test
    void aTableThatIsReplacedMeanwhileFailsTheLoadWhichThenRunsAgain() throws IOException {
        Path file = loading.file("a.json", "{'id':1}");
        loading.load(file).succeeded();
        beforeTheCommit(() -> {
            try {
                MoreFiles.deleteRecursively(
                        loading.table().resolve("_delta_log"), RecursiveDeleteOption.ALLOW_INSECURE);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            loading.load(file, "--primary-key", "id").succeeded();
            loading.load(file).succeeded();
        });

        load(file).failed(1);
        load(file).succeeded();

        assertThat(loading.rows()).containsExactly(row(1L));
    }

    @Test
    void runningOutOfMemoryInTheCheckpointAfterTheCommitUndoesNothing() throws IOException {
        loading.load(loading.file("a.json", "{'id':1}"), "--set", "delta.checkpointInterval=1")
                .succeeded();
        List<String> struck = new ArrayList<>();
        storage.intercept((call, table, path, real) -> {
            if (path.contains("1.checkpoint") && call != Call.STAT) {
                struck.add(path);
                throw new OutOfMemoryError("Java heap space");
            }
            real.run();
        });

        load(loading.file("b.json", "{'id':2}")).succeeded();

        assertThat(struck).isNotEmpty();
        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L), row(2L));
    }

    @Test
    void aLoadThatARestoreHasUndoneRunsAgainUnderItsId() throws IOException {
        Path first = loading.file("a.json", "{'id':1}");
        Path second = loading.file("b.json", "{'id':2}");
        loading.load(first, "--id", "a").succeeded();
        loading.load(second, "--id", "b").succeeded();
        Cli.run("restore", loading.table(), "--version", 0).succeeded();

        loading.load(first, "--id", "a").succeeded();
        loading.load(second, "--id", "b").succeeded();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L), row(2L));
    }

    private void beforeTheCommit(Runnable rival) {
        storage.before(Call.CREATE_IF_ABSENT, ".json", 1, rival::run);
    }

    private Outcome load(Path file) {
        return Cli.run("load", storage.location().uri(), file);
    }
}
