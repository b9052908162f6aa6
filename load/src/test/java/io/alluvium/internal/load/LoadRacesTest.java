package io.alluvium.internal.load;

import static io.alluvium.internal.schemas.testing.Decoding.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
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
        beforeTheCommit(() -> loading.of(rival).key("id").run());

        load(loading.file("a.json", "{'id':1,'v':'new'} {'id':2,'v':'a'} {'id':2,'v':'b'}"))
                .run();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L, "new"), row(2L, "b"));
        assertThat(loading.storedFiles())
                .filteredOn(file -> file.toString().endsWith(".parquet"))
                .hasSize(2);
    }

    @Test
    void aTableThatIsCreatedWithPartitionsAndTypesMeanwhileGetsRowsThatFitThem() throws IOException {
        Path rival = loading.file("rival.json", "{'n':0.5,'p':'a'}");
        beforeTheCommit(() -> loading.of(rival).partitionBy("p").run());

        load(loading.file("a.json", "{'n':1,'p':'b'}")).run();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(0.5, "a"), row(1.0, "b"));
    }

    @Test
    void aTableThatIsCreatedWithAConstraintMeanwhileChecksTheRows() throws IOException {
        Path rival = loading.file("rival.json", "{'n':1}");
        beforeTheCommit(
                () -> loading.of(rival).set("delta.constraints.small=n < 5").run());

        load(loading.file("a.json", "{'n':7}")).fails("a.json, record 1", "n < 5");

        assertThat(loading.rows()).containsExactly(row(1L));
    }

    @Test
    void aTableThatIsReplacedMeanwhileFailsTheLoadWhichThenRunsAgain() throws IOException {
        Path file = loading.file("a.json", "{'id':1}");
        loading.of(file).run();
        beforeTheCommit(() -> {
            try {
                MoreFiles.deleteRecursively(
                        loading.table().resolve("_delta_log"), RecursiveDeleteOption.ALLOW_INSECURE);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            loading.of(file).key("id").run();
            loading.of(file).run();
        });

        load(file).fails("was replaced", "Run again");
        load(file).run();

        assertThat(loading.rows()).containsExactly(row(1L));
    }

    @Test
    void runningOutOfMemoryInTheCheckpointAfterTheCommitUndoesNothing() throws IOException {
        loading.of(loading.file("a.json", "{'id':1}"))
                .set("delta.checkpointInterval=1")
                .run();
        List<String> struck = new ArrayList<>();
        storage.intercept((call, table, path, real) -> {
            if (path.contains("1.checkpoint") && call != Call.STAT) {
                struck.add(path);
                throw new OutOfMemoryError("Java heap space");
            }
            real.run();
        });

        load(loading.file("b.json", "{'id':2}")).run();

        assertThat(struck).isNotEmpty();
        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L), row(2L));
    }

    private void beforeTheCommit(Runnable rival) {
        storage.before(Call.CREATE_IF_ABSENT, ".json", 1, rival::run);
    }

    private LoadCall load(Path file) {
        return loading.of(file).into(storage.location());
    }
}
