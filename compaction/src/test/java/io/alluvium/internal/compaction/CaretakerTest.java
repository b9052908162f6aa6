package io.alluvium.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.text.Durations;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaretakerTest {
    private static final BooleanSupplier NEVER = Limits.NONE.cancelled();

    private final ManualClock clock = new ManualClock();
    private final List<String> heard = new ArrayList<>();
    private Fixture table;
    private Caretaker caretaker;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = new Fixture(folder.resolve("t"), "rowgroup.bulk-min-rows=10", "deltastore.max-files=2");
        table.append(20, 20, 1, 1, 1);
        Listener listener = new Listener() {
            @Override
            public void committed(TableLocation location, Step step) {
                heard.add(step.kind().label());
            }

            @Override
            public void paused(TableLocation location) {
                heard.add("paused");
            }

            @Override
            public void failed(TableLocation location, Problem problem) {
                heard.add(problem.toString());
            }
        };
        caretaker = new Caretaker(
                Table.open(table.table.location(), clock),
                PartitionFilter.ALL,
                new RewriterPool(MemoryBudget.PROCESS),
                listener);
    }

    @Test
    void aPassSpendsItsBudgetOnTheMostUrgentStep() throws Exception {
        Tables.set(table.table, "compaction.max-bytes-per-pass=1B");
        assertThat(caretaker.pass(Goal.COMPACT, NEVER, NEVER)).isFalse();
        assertThat(heard).containsExactly("consolidate");
        assertThat(caretaker.pass(Goal.COMPACT, NEVER, NEVER)).isTrue();
        assertThat(heard).containsExactly("consolidate", "merge");
    }

    @Test
    void nothingStartsWhileTheTableIsPausedOrTheJobYields() throws Exception {
        caretaker.pass(Goal.COMPACT, () -> true, NEVER);
        Tables.set(table.table, "compaction.paused=true");
        caretaker.pass(Goal.COMPACT, NEVER, NEVER);
        caretaker.pass(Goal.COMPACT, NEVER, NEVER);
        assertThat(heard).containsExactly("paused");
        Tables.set(table.table, "compaction.paused=false");
        caretaker.pass(Goal.COMPACT, NEVER, NEVER);
        assertThat(heard).hasSize(3);
    }

    @Test
    void theJobVacuumsOnceTheRetentionHasPassed() throws Exception {
        Tables.set(table.table, "open-rowgroup.max-idle=365d");
        caretaker.pass(Goal.COMPACT, NEVER, NEVER);
        clock.advance(Durations.parse("6d"));
        caretaker.pass(Goal.COMPACT, NEVER, NEVER);
        assertThat(table.storedFiles()).hasSize(7);
        clock.advance(Durations.parse("1d"));
        caretaker.pass(Goal.COMPACT, NEVER, NEVER);
        assertThat(table.storedFiles()).hasSize(2);
        table.assertRows();
    }

    @Test
    void deadLettersAreCompactedWithTheirTable() throws Exception {
        Annotate.NOTES.commit(
                table.table,
                attempt ->
                        Notes.of("WRITE").and(new Progress(attempt.snapshot(), "default").setPosition("topic-0", 1)));
        Table letters = Table.open(table.table.location().withSuffix("_dead_letters"));
        DeadLetters.create(letters);
        StructType topic = StructType.of(DeadLetters.SCHEMA.field(0));
        IntStream.range(0, 17).forEach(letter -> Tables.append(letters, Rows.of(topic, List.of("topic"))));
        caretaker.pass(Goal.COMPACT, NEVER, NEVER);
        assertThat(letters.snapshot().files()).extracting(DataFile::rows).containsExactly(17L);
    }

    @Test
    void aStorageOutageIsReportedAndNotThrown() throws Exception {
        table.storage.fail(Call.STAT, "_delta_log", 1);
        caretaker.pass(Goal.COMPACT, NEVER, NEVER);
        assertThat(heard).singleElement().asString().contains("injected storage fault");
    }
}
