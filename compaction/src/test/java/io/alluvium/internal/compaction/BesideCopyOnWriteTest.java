package io.alluvium.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that rewrite every row, while a stream replaces the table's large file during each of their steps. */
class BesideCopyOnWriteTest {
    private static final int ROWS = 400;

    private final ManualClock clock = new ManualClock();
    private final AtomicLong nextKey = new AtomicLong();
    private Table table;
    private Table stream;

    @BeforeEach
    void create(@TempDir Path folder) {
        table = Table.open(TableLocation.of(folder), clock);
        stream = Table.open(TableLocation.of(folder), clock);
        Alter.define(
                table,
                new TableDefinition(
                        Tables.IDS,
                        Partitioning.parse(""),
                        new PrimaryKey(List.of("id"), null),
                        Tables.settings("delta.enableDeletionVectors=false", "rowgroup.bulk-min-rows=100")));
        KeyedTables.upsert(table, new KeyedMerger(), Tables.ids(0, ROWS));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rebuild", "zorder"})
    void theWorkIsDoneInATurn(String command) throws InterruptedException {
        Summary summary = run(command, Duration.ofSeconds(2));

        assertThat(summary).isEqualTo(new Summary(1, ROWS - 1, List.of(), true));
        assertThat(table.snapshot().files()).extracting(DataFile::rows).containsExactlyInAnyOrder(ROWS - 1L, 1L);
        assertThat(table.history().subList(0, 3))
                .extracting(entry -> entry.operation())
                .endsWith("TAKE TURN", "MERGE");
        assertThat(Tables.readIds(table)).hasSize(ROWS).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rebuild", "zorder"})
    void workThatIsTooLongForATurnIsReportedAsLeftAndGetsDoneWithoutTheStream(String command)
            throws InterruptedException {
        Summary summary = run(command, Duration.ofMinutes(10));

        assertThat(summary.complete()).isFalse();
        assertThat(summary.failures())
                .singleElement()
                .asString()
                .startsWith("Left undone: 1 step over 398 rows")
                .endsWith("Run again while those writers are stopped.");
        assertThat(run(command, new Compactor(table))).isEqualTo(new Summary(1, ROWS, List.of(), true));
    }

    private Summary run(String command, Duration step) throws InterruptedException {
        Runnable meanwhile = () -> {
            clock.advance(step);
            if (stream.snapshot().transactions().getOrDefault("alluvium.turn.v1", 0L) == 0) {
                KeyedTables.upsert(stream, new KeyedMerger(), Tables.ids(nextKey.get(), nextKey.incrementAndGet()));
            }
        };
        return run(
                command,
                new Compactor(
                        table,
                        Fixture.interleaving(new RewriterPool(MemoryBudget.PROCESS), meanwhile),
                        Listener.SILENT));
    }

    private Summary run(String command, Compactor compactor) throws InterruptedException {
        return command.equals("rebuild")
                ? compactor.run(Goal.REBUILD)
                : compactor.run(
                        Request.zorder(Clustering.zorder(List.of("id"), table.snapshot()), PartitionFilter.ALL),
                        Limits.NONE);
    }
}
