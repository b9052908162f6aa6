package io.alluvium.internal.bench.scale;

import static com.google.common.base.Preconditions.checkState;

import io.alluvium.internal.bench.compaction.LineitemRows;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.Compactor;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.commit.Append;
import io.alluvium.internal.table.commit.CheckedRows;
import io.alluvium.internal.table.commit.NewRows;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A command on a table with a long life behind it, against one that has just begun. */
public final class CommitsCase implements Case {
    private static final int FEWEST_COMMITS = 10;
    private static final int ROWS_PER_COMMIT = 100;

    /** A commit every ten seconds, and a pass every minute. */
    private static final int COMMITS_PER_PASS = 6;

    @Override
    public String name() {
        return "commits";
    }

    @Override
    public String description() {
        return "The rowgroups command on a table of 10,000 commits";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Path young = fill(bench, FEWEST_COMMITS);
        Path old = fill(bench, bench.scaled(10_000));
        Comparison comparison = new Comparison("command", "lines", "10 commits, CPU s", "many commits, CPU s", "ratio");
        for (List<String> command : List.of(List.of("rowgroups", "table"), List.of("rowgroups", "table", "--json"))) {
            Usage few = bench.median(() -> bench.launcher(young).alluvium(command.toArray()));
            Usage many = bench.median(() -> bench.launcher(old).alluvium(command.toArray()));
            comparison.add(
                    String.join(" ", command),
                    Files.readAllLines(bench.launcher(old).log()).size(),
                    few.cpuSeconds(),
                    many.cpuSeconds(),
                    many.cpuSeconds() / few.cpuSeconds());
        }
        comparison.print();
    }

    /** Nothing is vacuumed, as within the first week: nearly every commit leaves a tombstone. */
    private static Path fill(Bench bench, int commits) throws Exception {
        Path folder = bench.emptyFolder("commits-" + commits);
        Table table = Table.open(TableLocation.of(folder.resolve("table")));
        StructVector rows = LineitemRows.generate(ROWS_PER_COMMIT);
        Compactor compactor = new Compactor(table);
        try (TableWriter writer = new TableWriter(
                Alter.define(table, TableDefinition.of(rows.schema())), WriteMode.STREAMING, new BufferPool(1 << 26))) {
            for (int commit = 1; table.snapshot().version() + 1 < commits; commit++) {
                writer.write(rows);
                WrittenFiles files = writer.flush();
                new Append(NewRows.of(List.of(CheckedRows.of(files, Map.of()))))
                        .commit(table, attempt -> Notes.of("WRITE"));
                if (commit % COMMITS_PER_PASS == 0) {
                    checkState(compactor.run(Goal.COMPACT).failures().isEmpty(), "compaction failed");
                }
            }
        }
        return folder;
    }
}
