package io.alluvium.internal.table.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Joiner;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Scene.Sample;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of each of the {@link Sample}s when another writer takes its version. */
class ConflictRulesTest {
    @TempDir
    Path folder;

    enum Rival {
        /** Of 8. */
        APPEND,
        /** Of 1. */
        DELETE,
        REWRITE,
        /** That ids are below 9. */
        CONSTRAINT,
        /** That ids are below 99. */
        LOOSE_CONSTRAINT,
        KEY,
        /** Fences all files so far. */
        VACUUM
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # operation | rival          | plans | ids afterwards
            APPEND   | APPEND           | 2 | 0 1 2 3 8 10
            APPEND   | DELETE           | 2 | 0 2 3 10
            APPEND   | REWRITE          | 2 | 0 1 2 3 10
            UPSERT   | APPEND           | 2 | 0 1 3 8 10
            UPSERT   | DELETE           | 2 | 0 1 3 10
            UPSERT   | REWRITE          | 2 | 0 1 3 10
            SINK     | DELETE           | 2 | 0 1 3 10
            SINK     | LOOSE_CONSTRAINT | 2 | 0 1 3 10
            REPLACE  | APPEND           | 2 | 0 1 2 10
            REPLACE  | DELETE           | 2 | 0 2 10
            REPLACE  | REWRITE          | 2 | 0 1 2 10
            DELETE   | APPEND           | 1 | 0 1 2 8
            DELETE   | DELETE           | 2 | 0 2
            DELETE   | REWRITE          | 2 | 0 1 2
            DELETE   | CONSTRAINT       | 2 | 0 1 2
            DELETE   | VACUUM           | 2 | 0 1 2
            TRUNCATE | APPEND           | 2 | ''
            TRUNCATE | REWRITE          | 2 | ''
            PURGE    | APPEND           | 1 | 1 2 3 8
            PURGE    | DELETE           | 2 | 2 3
            PURGE    | VACUUM           | 2 | 1 2 3
            REWRITE  | APPEND           | 2 | 0 1 2 3 8
            REWRITE  | DELETE           | 2 | 0 2 3
            REWRITE  | REWRITE          | 2 | 0 1 2 3
            REWRITE  | CONSTRAINT       | 2 | 0 1 2 3
            RESTORE  | APPEND           | 2 | 0 1 2 3
            RESTORE  | REWRITE          | 2 | 0 1 2 3
            RESTORE  | VACUUM           | 2 | 0 1 2 3
            ALTER    | DELETE           | 2 | 0 2 3
            ALTER    | CONSTRAINT       | 2 | 0 1 2 3
            ANNOTATE | APPEND           | 2 | 0 1 2 3 8
            ANNOTATE | VACUUM           | 2 | 0 1 2 3
            """)
    void itCommits(Sample sample, Rival rival, int plans, String ids) {
        Scene scene = race(sample, rival);
        AtomicInteger planned = new AtomicInteger();

        scene.operation.commit(scene.table, attempt -> Notes.NONE.transaction("plan", planned.incrementAndGet()));

        assertThat(scene.rival.snapshot().transactions()).containsEntry("plan", (long) plans);
        assertThat(Joiner.on(' ').join(Tables.readIds(scene.rival))).isEqualTo(ids);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # operation | rival       | passes | cause
            APPEND  | LOOSE_CONSTRAINT | true  | a CHECK constraint was added
            APPEND  | KEY              | true  | it got a primary key
            APPEND  | VACUUM           | true  | was begun before a vacuum
            UPSERT  | LOOSE_CONSTRAINT | true  | a CHECK constraint was added
            UPSERT  | VACUUM           | true  | was begun before a vacuum
            SINK    | CONSTRAINT       | false | while a row was waiting for its commit
            SINK    | VACUUM           | true  | was begun before a vacuum
            REPLACE | LOOSE_CONSTRAINT | true  | a CHECK constraint was added
            REPLACE | VACUUM           | true  | was begun before a vacuum
            REWRITE | VACUUM           | true  | was begun before a vacuum
            ALTER   | APPEND           | false | is false or null for 1 of its rows
            """)
    void itIsRefused(Sample sample, Rival rival, boolean passes, String cause) {
        Scene scene = race(sample, rival);

        assertThatThrownBy(scene::commit)
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        AlluviumException.class,
                        e -> assertThat(e.problem().passes()).isEqualTo(passes));
        assertThat(scene.rival.snapshot().transactions()).doesNotContainKey("test");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # operation | blind append | changes data
            APPEND   | true  | true
            UPSERT   | false | true
            REPLACE  | false | true
            DELETE   | false | true
            TRUNCATE | false | true
            PURGE    | false | false
            REWRITE  | false | false
            RESTORE  | false | true
            ALTER    | true  | false
            ANNOTATE | true  | false
            """)
    void theLogTellsOtherEnginesWhatItDid(Sample sample, boolean blind, boolean changesData) {
        Scene scene = new Scene(folder, sample, true);

        LogEntry entry = scene.rival.entry(scene.commit().version()).orElseThrow();

        assertThat(entry.info().blindAppend()).isEqualTo(blind);
        assertThat(entry.dataChange()).isEqualTo(changesData);
    }

    @Test
    void aSearchThatFindsNoRowIsNoBlindAppend() {
        Table plain = Tables.create(folder.resolve("plain"), Tables.IDS);
        Table keyed = Tables.create(
                TableLocation.of(folder.resolve("keyed")),
                TableDefinition.of(Tables.IDS).withPrimaryKey(new PrimaryKey(List.of("id"), null)));

        new Replace(
                        Tables.matching(plain, "id = 1"),
                        Tables.rows(plain, Tables.write(plain, Tables.ids(1, 2))),
                        new KeyedMerger())
                .commit(plain);
        KeyedTables.upsert(keyed, new KeyedMerger(), Tables.ids(1, 2));

        assertThat(List.of(plain, keyed))
                .noneMatch(table -> table.entry(1).orElseThrow().info().blindAppend());
    }

    private Scene race(Sample sample, Rival rival) {
        Scene scene = new Scene(folder, sample, true);
        scene.loseRaceTo(table -> {
            switch (rival) {
                case APPEND -> Scene.add(table, 8, 9);
                case DELETE -> Tables.delete(table, "id = 1");
                case REWRITE -> KeyedTables.rewriteAll(table);
                case CONSTRAINT -> Tables.set(table, "delta.constraints.rival=id < 9");
                case LOOSE_CONSTRAINT -> Tables.set(table, "delta.constraints.rival=id < 99");
                case KEY -> Annotate.NOTES.commit(table, attempt -> Notes.NONE.property("alluvium.primary-key", "id"));
                case VACUUM ->
                    Annotate.NOTES.commit(
                            table, attempt -> Notes.NONE.transaction(Table.VACUUM_HORIZON, scene.clock.millis()));
            }
            scene.clock.advance(Duration.ofMillis(1));
        });
        return scene;
    }
}
