package io.alluvium.internal.bench.upsert;

import static com.google.common.base.Preconditions.checkState;
import static io.alluvium.internal.bench.workload.Workload.START_UP_ROWS;

import com.google.common.collect.Iterables;
import io.alluvium.internal.bench.compaction.LineitemRows;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

/** {@code update} beside Spark's, of rows that are spread over every file, each on a newly loaded table. */
public final class UpdateCase implements Case {
    private static final String SPARK_JOB = "io.alluvium.internal.bench.spark.SparkUpdate";
    private static final String SET = "l_partkey = l_partkey + 1";
    private static final String WHERE = "l_partkey % 100 = 7";

    /** @param sum of the updated column, afterwards */
    private record Source(Path file, int rows, long sum) {}

    @Override
    public String name() {
        return "update";
    }

    @Override
    public String description() {
        return "An update of 1% of lineitem's rows, with deletion vectors and by copy-on-write";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Source tiny = prepare(bench, START_UP_ROWS);
        Source full = prepare(bench, bench.scaled(6_000_000));
        Comparison comparison = new Comparison("", "CPU s", "net CPU s", "peak MB", "CPU to Spark", "net CPU to Spark");
        for (boolean vectors : List.of(true, false)) {
            Usage spark = new Usage(Double.NaN, 0, 0);
            Usage sparkNet = spark;
            for (String contender : Iterables.filter(List.of("Spark", "Alluvium"), bench::includes)) {
                Usage gross = measure(bench, contender, full, vectors);
                Usage net = gross.netOf(measure(bench, contender, tiny, vectors));
                if (contender.equals("Spark")) {
                    spark = gross;
                    sparkNet = net;
                }
                comparison.add(
                        contender + (vectors ? ", deletion vectors" : ", copy-on-write"),
                        gross.cpuSeconds(),
                        net.cpuSeconds(),
                        gross.peakBytes() >> 20,
                        gross.cpuSeconds() / spark.cpuSeconds(),
                        net.cpuSeconds() / sparkNet.cpuSeconds());
            }
        }
        System.out.printf("%,d rows. Net figures leave out a run on %,d.%n%n", full.rows, START_UP_ROWS);
        comparison.print();
    }

    private static Source prepare(Bench bench, int count) throws IOException {
        Path file = bench.emptyFolder("update-source-" + count).resolve("source.parquet");
        StructVector rows = LineitemRows.generate(count);
        try (RowgroupFileWriter writer =
                new RowgroupFileWriter(Files.newOutputStream(file), rows.schema(), WriteOptions.DELTASTORE)) {
            for (int from = 0; from < count; from += 1 << 20) {
                writer.write(rows, from, Math.min(count, from + (1 << 20)));
            }
            writer.finish();
        }
        return new Source(
                file,
                count,
                keys(rows).map(key -> key % 100 == 7 ? key + 1 : key).sum());
    }

    private static Usage measure(Bench bench, String contender, Source source, boolean vectors) throws Exception {
        return bench.median(() -> {
            Launcher launcher = bench.launcher(bench.emptyFolder("update-" + contender));
            Path table = launcher.folder().resolve("table");
            launcher.alluvium("load", table, source.file, "--set=delta.enableDeletionVectors=" + vectors);
            Usage usage = contender.equals("Spark")
                    ? launcher.peer("spark", SPARK_JOB, table, SET, WHERE)
                    : launcher.alluvium("update", table, "--set", SET, "--where", WHERE);
            check(Table.open(TableLocation.of(table)).snapshot(), source, contender);
            return usage;
        });
    }

    private static void check(TableSnapshot table, Source source, String contender) {
        LongAdder sum = new LongAdder();
        StructType column = StructType.of(table.schema().field("l_partkey"));
        for (DataFile file : table.files()) {
            TableReader.open(table, FileSlice.of(file), column)
                    .drain(rows -> sum.add(keys(rows).sum()));
        }
        checkState(table.liveRows() == source.rows && sum.sum() == source.sum, "%s left other rows", contender);
    }

    private static LongStream keys(StructVector rows) {
        return Arrays.stream(((LongVector) rows.child("l_partkey")).values(), 0, rows.size());
    }
}
