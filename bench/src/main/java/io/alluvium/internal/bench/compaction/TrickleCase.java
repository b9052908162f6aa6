package io.alluvium.internal.bench.compaction;

import static com.google.common.base.Preconditions.checkState;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.Compactor;
import io.alluvium.internal.compaction.Summary;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.commit.Append;
import io.alluvium.internal.table.commit.CheckedRows;
import io.alluvium.internal.table.commit.NewRows;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.FileTags.Deltastore;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.util.List;
import java.util.Map;

/** Many commits with a pass of the policy after each, in this JVM, on the default settings. */
public final class TrickleCase implements Case {
    private static final int DISTINCT_ROWS = 1_200_000;

    @Override
    public String name() {
        return "trickle";
    }

    @Override
    public String description() {
        return "Small commits of lineitem, each followed by a compaction pass";
    }

    @Override
    public void run(Bench bench) throws Exception {
        StructVector rows = LineitemRows.generate(DISTINCT_ROWS);
        Comparison comparison = new Comparison(
                "commits",
                "rows each",
                "most delta files",
                "% in full rowgroups",
                "writes per row",
                "second tenth, s",
                "last tenth, s",
                "last to second");
        measure(bench, rows, bench.scaled(10_000), 1000, comparison);
        measure(bench, rows, bench.scaled(200), 150_000, comparison);
        comparison.print();
    }

    private static void measure(Bench bench, StructVector rows, int commits, int size, Comparison comparison)
            throws Exception {
        Table table = Table.open(TableLocation.of(bench.emptyFolder("trickle").resolve("table")));
        Compactor compactor = new Compactor(table);
        double[] seconds = new double[10];
        long written = 0;
        long mostFiles = 0;
        try (TableWriter writer = new TableWriter(
                Alter.define(table, TableDefinition.of(rows.schema())), WriteMode.STREAMING, new BufferPool(1 << 29))) {
            for (int commit = 0; commit < commits; commit++) {
                int from = commit * size % DISTINCT_ROWS;
                StructVector batch = LineitemRows.slice(rows, from, from + size);
                long start = System.nanoTime();
                writer.write(batch);
                WrittenFiles files = writer.flush();
                new Append(NewRows.of(List.of(CheckedRows.of(files, Map.of()))))
                        .commit(table, attempt -> Notes.of("WRITE"));
                Summary pass = compactor.run(Goal.COMPACT);
                seconds[commit * 10 / commits] += (System.nanoTime() - start) / 1e9;
                checkState(pass.failures().isEmpty(), pass.failures());
                written += size + pass.rowsEncoded();
                mostFiles = Math.max(mostFiles, deltaFiles(table.snapshot()));
            }
        }
        long total = (long) commits * size;
        checkState(table.snapshot().liveRows() == total, "rows were lost or doubled");
        comparison.add(
                commits,
                size,
                mostFiles,
                100.0 * rowsInFullRowgroups(table.snapshot()) / total,
                (double) written / total,
                seconds[1],
                seconds[9],
                seconds[9] / seconds[1]);
    }

    private static long deltaFiles(TableSnapshot snapshot) {
        return snapshot.files().stream()
                .filter(file -> FileTags.of(file).orElseThrow() instanceof Deltastore)
                .count();
    }

    private static long rowsInFullRowgroups(TableSnapshot snapshot) {
        return RowgroupDirectory.of(snapshot).rowgroups().stream()
                .filter(rowgroup -> rowgroup.trimReason() == TrimReason.NO_TRIM)
                .mapToLong(Rowgroup::totalRows)
                .sum();
    }
}
