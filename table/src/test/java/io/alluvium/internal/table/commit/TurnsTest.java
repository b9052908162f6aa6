package io.alluvium.internal.table.commit;

import static io.alluvium.internal.table.testing.Tables.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class TurnsTest {
    private static final String TURN = "alluvium.turn.v1";

    @TempDir
    Path folder;

    private final ManualClock clock = new ManualClock();
    private Table table;

    @BeforeEach
    void create() {
        table = open(clock);
        Alter.define(table, TableDefinition.of(Tables.IDS));
    }

    @Test
    void aStreamWaitsForAChangeThatItHasSpoiltTooOften() {
        WrittenFiles slow = Tables.write(table, ids(0, 1));
        AtomicReference<CompletableFuture<?>> stream = new AtomicReference<>();

        new Append(Tables.rows(table, slow)).commit(table, attempt -> {
            clock.advance(Duration.ofMinutes(1));
            stream.set(CompletableFuture.runAsync(() -> Tables.append(open(clock), ids(1, 2))));
            if (!attempt.snapshot().transactions().containsKey(TURN)) {
                stream.get().join();
            } else {
                assertThat(stream.get()).failsWithin(Duration.ofMillis(300));
            }
            return Notes.of("MERGE");
        });

        stream.get().join();
        assertThat(operations())
                .containsExactly("WRITE", "MERGE", "TAKE TURN", "WRITE", "WRITE", "WRITE", "WRITE", "CREATE TABLE");
    }

    @Test
    void oneLostRaceIsEnoughForALargeChangeAndAFailureEndsItsTurn() {
        WrittenFiles large = Tables.write(table, ids(0, 100_000));

        assertThatThrownBy(() -> new Append(Tables.rows(table, large)).commit(table, attempt -> {
                    assertThat(attempt.snapshot().transactions())
                            .as("the planner fails")
                            .doesNotContainKey(TURN);
                    clock.advance(Duration.ofSeconds(1));
                    Tables.append(open(clock), ids(1, 2));
                    return Notes.of("MERGE");
                }))
                .hasMessageContaining("the planner fails");

        assertThat(operations()).containsExactly("END TURN", "TAKE TURN", "WRITE", "CREATE TABLE");
        assertThat(table.snapshot().transactions()).containsEntry(TURN, 0L);
    }

    @Test
    void quickPlansTakeNoTurn() {
        WrittenFiles files = Tables.write(table, ids(0, 100_000));
        AtomicInteger rivals = new AtomicInteger(6);

        new Append(Tables.rows(table, files)).commit(table, attempt -> {
            if (rivals.getAndDecrement() > 0) {
                Tables.append(open(clock), ids(1, 2));
            }
            return Notes.of("WRITE");
        });

        assertThat(table.snapshot().transactions()).isEmpty();
    }

    @Test
    void theTurnOfAWriterThatHasDiedRunsOut() {
        long soon = clock.millis() + 200;
        Annotate.NOTES.commit(table, attempt -> Notes.of("TAKE TURN").transaction(TURN, soon));

        Tables.append(open(clock), ids(0, 1));

        assertThat(Tables.readIds(table)).containsExactly(0L);
    }

    @Test
    void aChangeSaysWhyItGivesUpBesideAWriterThatNeverWaitsAndGetsThroughOnceThatPauses() {
        WrittenFiles slow = Tables.write(table, ids(0, 1));
        Table deaf = open(Clock.offset(clock, Duration.ofDays(1)));

        assertThatThrownBy(() -> new Append(Tables.rows(table, slow)).commit(table, attempt -> {
                    clock.advance(Duration.ofSeconds(1));
                    Tables.append(deaf, ids(1, 2));
                    return Notes.of("MERGE");
                }))
                .isInstanceOf(CommitConflictException.class)
                .hasMessageContaining("does not wait when asked to")
                .hasMessageEndingWith("Pause that writer, and run again.");

        assertThat(Tables.readIds(table)).doesNotContain(0L);
        Tables.append(table, ids(0, 1));
        assertThat(Tables.readIds(table)).contains(0L);
    }

    private Table open(Clock time) {
        return Table.open(TableLocation.of(folder), time);
    }

    private List<String> operations() {
        return table.snapshot()
                .recentCommits()
                .map(LogEntry::info)
                .map(info -> info.operation())
                .toList();
    }
}
