package io.alluvium.internal.bench.scan;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.MoreFiles;
import io.alluvium.internal.bench.compaction.LineitemRows;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Feeder;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.Compactor;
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
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;

/** The tables that the same commits of lineitem leave. Each commit has a share of rows from each Kafka partition. */
final class SmallCommits {
    private static final int SHARE_ROWS = 600;
    static final int COMMIT_ROWS = Feeder.PARTITIONS * SHARE_ROWS;

    /** By default ingest commits every ten seconds, and compacts every minute. */
    private static final int COMMITS_PER_PASS = 6;

    private final Bench bench;
    private final int commits;
    private final StructVector rows;

    SmallCommits(Bench bench, int commits) throws IOException {
        this.bench = bench;
        this.commits = commits;
        rows = LineitemRows.generate(commits * COMMIT_ROWS);
    }

    /** Does what ingest with two writers does, without waiting between the commits. Nothing tidies up at the end. */
    Path byAlluvium() throws Exception {
        Path folder = bench.emptyFolder("scans-alluvium").resolve("table");
        Table table = Table.open(TableLocation.of(folder));
        TableSnapshot empty = Alter.define(table, TableDefinition.of(rows.schema()));
        Compactor compactor = new Compactor(table);
        try (TableWriter writer = new TableWriter(empty, WriteMode.STREAMING, new BufferPool(1 << 29))) {
            for (int commit = 1; commit <= commits; commit++) {
                int end = commit * COMMIT_ROWS;
                WrittenFiles first = write(writer, end - COMMIT_ROWS, end - COMMIT_ROWS / 2);
                WrittenFiles second = write(writer, end - COMMIT_ROWS / 2, end);
                new Append(NewRows.of(List.of(CheckedRows.of(first, Map.of()), CheckedRows.of(second, Map.of()))))
                        .commit(table, attempt -> Notes.of("WRITE"));
                if (commit % COMMITS_PER_PASS == 0) {
                    checkState(compactor.run(Goal.COMPACT).failures().isEmpty(), "compaction failed");
                }
            }
        }
        return folder;
    }

    /** This takes Spark minutes, so the table is kept. */
    Path bySpark() throws IOException, InterruptedException {
        Path kept = bench.keptFolder("scans-" + commits);
        Path table = kept.resolve("spark");
        if (versionOf(table) < commits - 1) {
            Path shares = writeShares(Files.createDirectories(kept.resolve("shares")));
            bench.launcher(kept)
                    .peer("spark", "io.alluvium.internal.bench.spark.SparkTrickle", shares, table, Feeder.PARTITIONS);
        }
        checkState(versionOf(table) == commits - 1, "Spark made another number of commits. Delete %s.", kept);
        return table;
    }

    /** A copy of Spark's table after its OPTIMIZE. */
    Path optimized(Path bySpark) throws IOException, InterruptedException {
        Path table = bySpark.resolveSibling("optimized");
        if (!Files.exists(table)) {
            for (Path file : MoreFiles.fileTraverser().depthFirstPreOrder(bySpark)) {
                Files.copy(file, table.resolve(bySpark.relativize(file)));
            }
        }
        if (versionOf(table) < commits) {
            bench.launcher(bench.emptyFolder("scans-optimize"))
                    .peer("spark", "io.alluvium.internal.bench.spark.SparkOptimize", table);
        }
        return table;
    }

    private WrittenFiles write(TableWriter writer, int from, int to) {
        writer.write(LineitemRows.slice(rows, from, to));
        return writer.flush();
    }

    /** Spark takes the files in the order of their times. */
    private Path writeShares(Path folder) throws IOException {
        for (int share = 0; share < commits * Feeder.PARTITIONS; share++) {
            Path file = folder.resolve(share + ".parquet");
            Files.deleteIfExists(file);
            try (RowgroupFileWriter writer =
                    new RowgroupFileWriter(Files.newOutputStream(file), rows.schema(), WriteOptions.DELTASTORE)) {
                writer.write(rows, share * SHARE_ROWS, (share + 1) * SHARE_ROWS);
                writer.finish();
            }
            Files.setLastModifiedTime(file, FileTime.fromMillis(1000L * (share + 1)));
        }
        return folder;
    }

    private static long versionOf(Path folder) {
        Table table = Table.open(TableLocation.of(folder));
        return table.exists() ? table.snapshot().version() : -1;
    }
}
