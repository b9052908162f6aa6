package io.alluvium.internal.bench.size;

import static com.google.common.base.Preconditions.checkState;
import static io.alluvium.internal.table.write.WriteMode.LOAD;
import static io.alluvium.internal.table.write.WriteMode.STREAMING;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.compaction.estimate.Estimator;
import io.alluvium.internal.compaction.estimate.Estimator.Estimate;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.settings.Compression;
import io.alluvium.internal.table.settings.RowReordering;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** {@code --only} chooses datasets here. With {@code --dir}, they and Spark's tables are written once and kept. */
public final class SizeCase implements Case {
    private static final String SPARK_JOB = "io.alluvium.internal.bench.spark.SparkCopy";

    private static final List<Variant> VARIANTS = List.of(
            new Variant(Compression.COLUMNSTORE, RowReordering.OFF, LOAD),
            new Variant(Compression.COLUMNSTORE, RowReordering.AUTO, STREAMING),
            new Variant(Compression.COLUMNSTORE, RowReordering.AUTO, LOAD),
            new Variant(Compression.COLUMNSTORE, RowReordering.ON, LOAD),
            new Variant(Compression.ARCHIVE, RowReordering.AUTO, LOAD),
            new Variant(Compression.NONE, RowReordering.AUTO, LOAD));

    private record Variant(Compression compression, RowReordering reordering, WriteMode mode) {
        long predicted(List<Estimate> estimates) {
            Estimate estimate = estimates.stream()
                    .filter(each -> each.compression() == compression)
                    .findFirst()
                    .orElseThrow();
            return switch (reordering) {
                case AUTO -> estimate.bytes();
                case OFF -> estimate.withoutReordering();
                case ON -> estimate.withReordering();
            };
        }
    }

    @Override
    public String name() {
        return "size";
    }

    @Override
    public String description() {
        return "Table sizes beside Spark's, with scan times, estimates and the cost of row reordering";
    }

    @Override
    public void run(Bench bench) throws Exception {
        List<Dataset> datasets = Dataset.ALL.stream()
                .filter(dataset -> bench.includes(dataset.name()))
                .toList();
        prepare(bench, datasets);
        for (Dataset dataset : datasets) {
            compare(bench, dataset).print();
            System.out.println();
        }
    }

    private static void prepare(Bench bench, List<Dataset> datasets) throws IOException, InterruptedException {
        List<Path> copies = new ArrayList<>();
        for (Dataset dataset : datasets) {
            Path source = source(bench, dataset);
            if (!Files.exists(source)) {
                dataset.write(source, bench.scaled(dataset.rows()));
            }
            if (!Files.exists(sparkTable(source).resolve("_delta_log/00000000000000000000.json"))) {
                copies.addAll(List.of(source, sparkTable(source)));
            }
        }
        if (!copies.isEmpty()) {
            bench.launcher(bench.emptyFolder("size-spark")).peer("spark", SPARK_JOB, copies.toArray());
        }
    }

    /** The estimates are made from Spark's table. */
    private static Comparison compare(Bench bench, Dataset dataset) throws IOException, SQLException {
        Comparison comparison = new Comparison(
                dataset.name(),
                "reordering",
                "bytes",
                "to Spark",
                "estimate to bytes",
                "write ns a row",
                "scan CPU ms");
        Path spark = sparkTable(source(bench, dataset));
        TableSnapshot snapshot = Table.open(TableLocation.of(spark)).snapshot();
        long sparkBytes = snapshot.bytes();
        Scanner.Scan expected = Scanner.scan(spark, dataset.scanned());
        comparison.add("Spark", "", sparkBytes, 1.0, "", "", expected.cpuMillis());
        List<Estimate> estimates = Estimator.estimate(snapshot, rows -> {});
        for (Variant variant : VARIANTS) {
            Stored table = cheapest(bench, dataset, variant);
            Scanner.Scan scan = Scanner.scan(table.folder(), dataset.scanned());
            checkState(scan.checksums().equals(expected.checksums()), "%s has other rows than Spark's", variant);
            comparison.add(
                    Settings.COMPRESSION.format(variant.compression),
                    Settings.ROW_REORDERING.format(variant.reordering)
                            + (variant.mode == STREAMING ? " at ingest" : ""),
                    table.bytes(),
                    (double) table.bytes() / sparkBytes,
                    variant.mode == STREAMING ? "" : (double) variant.predicted(estimates) / table.bytes(),
                    table.nanosPerRow(),
                    scan.cpuMillis());
        }
        return comparison;
    }

    private static Stored cheapest(Bench bench, Dataset dataset, Variant variant) throws IOException {
        Map<String, String> settings = Map.of(
                "compression", variant.compression.name(),
                "row-reordering", variant.reordering.name(),
                "rowgroup.bulk-min-rows", "1");
        List<Stored> runs = new ArrayList<>();
        while (runs.size() < bench.repeats()) {
            Path folder = bench.emptyFolder("size-" + dataset.name());
            runs.add(Stored.write(source(bench, dataset), folder, variant.mode, settings));
        }
        return Collections.min(runs, Comparator.comparingLong(Stored::nanosPerRow));
    }

    private static Path source(Bench bench, Dataset dataset) throws IOException {
        return bench.keptFolder(dataset.name() + "-" + bench.scaled(dataset.rows()))
                .resolve("source.parquet");
    }

    private static Path sparkTable(Path source) {
        return source.resolveSibling("spark");
    }
}
