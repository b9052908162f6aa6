package io.alluvium.internal.table.deadletters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.commit.Append;
import io.alluvium.internal.table.commit.NewRows;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.table.write.BufferPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgersTest {
    private static final String PIPELINE = "default";

    @TempDir
    Path folder;

    private Table main;

    @BeforeEach
    void createTable() {
        main = Tables.create(folder.resolve("t"), Tables.IDS);
    }

    @Test
    void oneCommitDecidesTheLettersOfEveryTopicAndAnyoneFinishesThem() {
        choose("x/{topic}");
        decide("a", "b", "b");
        assertThat(letters()).isEqualTo(Map.of("x/a", 0L, "x/b", 0L));

        finish();
        finish();

        assertThat(letters()).isEqualTo(Map.of("x/a", 1L, "x/b", 2L));
        assertThat(missing()).isEmpty();
    }

    @Test
    void lettersStayTheTablesWhenAnotherPlaceIsChosen() {
        add("a");
        choose("second");
        assertThat(missing()).isEmpty();
        add("a");
        choose("x/{topic}");
        add("a");
        choose("t_dead_letters");
        add("a");

        assertThat(letters()).isEqualTo(Map.of("t_dead_letters", 2L, "second", 1L, "x/a", 1L));
    }

    @Test
    void aCopyThatStillWritesToTheFormerPlaceLosesNoLetter() {
        LetterWriter writer = write("a");
        choose("second");

        decide(writer);
        finish();

        assertThat(letters()).isEqualTo(Map.of("t_dead_letters", 1L));
    }

    @Test
    void lettersThatStayedBehindAreMissingUntilTheirPlaceIsChosen() throws IOException {
        decide("a");
        move("t", "moved");
        assertThat(missing()).singleElement().asString().contains("they were at " + folder.resolve("t_dead_letters"));

        choose("t_dead_letters");
        finish();

        assertThat(missing()).isEmpty();
        assertThat(letters()).isEqualTo(Map.of("t_dead_letters", 1L));
    }

    @Test
    void newLettersDoNotHideThoseThatStayedBehind() throws IOException {
        add("a");
        move("t", "moved");
        add("a");
        assertThat(missing()).singleElement().asString().contains("stayed at " + folder.resolve("t_dead_letters"));

        choose("t_dead_letters");

        assertThat(missing()).isEmpty();
        assertThat(letters()).isEqualTo(Map.of("t_dead_letters", 1L, "moved_dead_letters", 1L));
    }

    @Test
    void lettersThatWereDeletedAreMissingUntilTheNextOneComes() throws IOException {
        choose("x/{topic}");
        add("a", "b");
        MoreFiles.deleteRecursively(folder.resolve("x/a"), RecursiveDeleteOption.ALLOW_INSECURE);
        assertThat(missing()).singleElement().asString().contains("no table at " + folder.resolve("x/a"));

        add("a");

        assertThat(missing()).isEmpty();
    }

    @Test
    void theStoredNamesAreThoseOfTheFormat() {
        add("a");
        choose("x/{topic}");
        add("a");

        String root = folder.toUri().toString();
        assertThat(main.snapshot().properties())
                .containsEntry("alluvium.v1:default:dead-letters", root + "x/%7Btopic%7D");
        assertThat(main.snapshot().transactions())
                .containsOnlyKeys(
                        "alluvium.v1:default:dead-letters",
                        "alluvium.v1:default:dead-letters:beside",
                        "alluvium.v1:default:dead-letters:" + root + "x/a",
                        "alluvium.v1:default:dead-letters-at:" + root + "t_dead_letters");
    }

    @Test
    void aFailedCommitTakesItsLettersAndTheirManifestWithIt() throws IOException {
        List<DataFile> files = write("a").flush();
        Ledgers ledgers = new Ledgers(main, PIPELINE);

        assertThatThrownBy(() -> new Append(NewRows.of(List.of(), ledgers.byTable(files))).commit(main, attempt -> {
                    assertThat(ledgers.decide(attempt, files, place -> Map.of()).transactions())
                            .isNotEmpty();
                    throw main.conflict("the test says so");
                }))
                .hasMessageContaining("the test says so");

        assertThat(folder.resolve("t_dead_letters").resolve(files.get(0).storagePath()))
                .doesNotExist();
        assertThat(folder.resolve("t_dead_letters/_manifests")).isEmptyDirectory();
    }

    @Test
    void afterALostRaceTheLettersArriveOnceAndNoManifestIsLeft() {
        List<DataFile> files = write("a").flush();
        Ledgers ledgers = new Ledgers(main, PIPELINE);

        new Append(NewRows.of(List.of(), ledgers.byTable(files))).commit(main, attempt -> {
            if (attempt.snapshot().version() == 0) {
                Tables.append(main, Tables.ids(0, 1));
            }
            return ledgers.decide(attempt, files, place -> Map.of());
        });
        assertThat(folder.resolve("t_dead_letters/_manifests").toFile().list()).hasSize(1);
        finish();

        assertThat(Tables.read(DeadLetters.of(main.snapshot()).get(0).snapshot()))
                .hasSize(1);
        assertThat(folder.resolve("t_dead_letters/_manifests")).isEmptyDirectory();
    }

    private void choose(String place) {
        Annotate.NOTES.commit(
                main,
                attempt -> Notes.of("START OFFSETS")
                        .and(DeadLetters.remember(
                                new Progress(attempt.snapshot(), PIPELINE), TableLocation.of(folder.resolve(place)))));
    }

    private void add(String... topics) {
        decide(topics);
        finish();
    }

    private void decide(String... topics) {
        decide(write(topics));
    }

    private LetterWriter write(String... topics) {
        LetterWriter writer = new LetterWriter(main, PIPELINE, new BufferPool(1 << 24));
        for (String topic : topics) {
            writer.write(Rows.of(StructType.of(DeadLetters.SCHEMA.field(0)), List.of(topic)));
        }
        return writer;
    }

    private void decide(LetterWriter writer) {
        List<DataFile> files = writer.flush();
        Annotate.NOTES.commit(main, attempt -> new Ledgers(main, PIPELINE).decide(attempt, files, place -> Map.of()));
    }

    private void finish() {
        new Ledgers(main, PIPELINE).finish(main.snapshot());
    }

    private void move(String from, String to) throws IOException {
        main = Table.open(TableLocation.of(Files.move(folder.resolve(from), folder.resolve(to))));
    }

    private List<String> missing() {
        return DeadLetters.missing(main.snapshot());
    }

    private Map<String, Long> letters() {
        Map<String, Long> counts = new HashMap<>();
        for (Table letters : DeadLetters.of(main.snapshot())) {
            counts.put(
                    folder.relativize(Path.of(letters.location().uri())).toString(),
                    letters.snapshot().liveRows());
        }
        return counts;
    }
}
