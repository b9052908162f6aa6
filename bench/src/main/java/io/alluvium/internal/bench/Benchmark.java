package io.alluvium.internal.bench;

import static java.util.stream.Collectors.joining;

import io.alluvium.internal.bench.compaction.DelayCase;
import io.alluvium.internal.bench.compaction.RebuildCase;
import io.alluvium.internal.bench.compaction.RepartitionCase;
import io.alluvium.internal.bench.compaction.TrickleCase;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.BenchOptions;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.ingest.FreshnessCase;
import io.alluvium.internal.bench.ingest.GrowthCase;
import io.alluvium.internal.bench.ingest.HeapCase;
import io.alluvium.internal.bench.ingest.IngestCase;
import io.alluvium.internal.bench.ingest.SettingCase;
import io.alluvium.internal.bench.ingest.ShapingCase;
import io.alluvium.internal.bench.keys.KeysCase;
import io.alluvium.internal.bench.latency.LatencyCase;
import io.alluvium.internal.bench.load.LoadCase;
import io.alluvium.internal.bench.loops.LoopsCase;
import io.alluvium.internal.bench.scale.CommitsCase;
import io.alluvium.internal.bench.scale.FilesCase;
import io.alluvium.internal.bench.scale.PublishCase;
import io.alluvium.internal.bench.scale.WriterHeapCase;
import io.alluvium.internal.bench.scale.WritersCase;
import io.alluvium.internal.bench.scan.ScansCase;
import io.alluvium.internal.bench.size.SizeCase;
import io.alluvium.internal.bench.soak.SoakCase;
import io.alluvium.internal.bench.tables.TablesCase;
import io.alluvium.internal.bench.upsert.UpdateCase;
import io.alluvium.internal.bench.upsert.UpsertCase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "bench/run",
        description = "Measures Alluvium beside its peers, and prints the results as Markdown.",
        footerHeading = "Cases:%n")
public final class Benchmark implements Callable<Integer> {
    private static final List<Case> CASES = List.of(
            IngestCase.lineitem(),
            IngestCase.nestedAvro(),
            IngestCase.nestedJson(),
            IngestCase.protobuf(),
            IngestCase.wide(),
            IngestCase.partitioned(),
            IngestCase.clusterAvro(),
            IngestCase.clusterJson(),
            new ShapingCase(),
            SettingCase.rowTracking(),
            SettingCase.iceberg(),
            new FreshnessCase(),
            new HeapCase(),
            new GrowthCase(),
            new LoadCase(),
            new LoopsCase(),
            new SizeCase(),
            new ScansCase(),
            new KeysCase(),
            new TrickleCase(),
            new RebuildCase(),
            new RepartitionCase(),
            new DelayCase(),
            UpsertCase.serialKeys(),
            UpsertCase.uuidKeys(),
            UpsertCase.debezium(),
            new UpdateCase(),
            new FilesCase(),
            new PublishCase(),
            new WriterHeapCase(),
            new CommitsCase(),
            new WritersCase(),
            new TablesCase(),
            new LatencyCase(),
            new SoakCase());

    @Parameters(paramLabel = "CASE", description = "The cases to run. Default: all.")
    private List<String> names = new ArrayList<>();

    @Mixin
    private BenchOptions options = new BenchOptions();

    public static void main(String[] arguments) {
        CommandLine command = new CommandLine(new Benchmark());
        command.getCommandSpec()
                .usageMessage()
                .footer(CASES.stream()
                        .map(each -> "  %-13s %s"
                                .formatted(each.name(), each.description().replace("%", "%%")))
                        .toArray(String[]::new));
        System.exit(command.execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        List<Case> chosen =
                names.isEmpty() ? CASES : names.stream().map(this::find).toList();
        try (Bench bench = new Bench(options)) {
            for (Case each : chosen) {
                System.out.printf("%n## %s: %s%n%n", each.name(), each.description());
                each.run(bench);
            }
        }
        return 0;
    }

    private Case find(String name) {
        return CASES.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new ParameterException(
                        new CommandLine(new Benchmark()),
                        "There is no case " + name + ". There are "
                                + CASES.stream().map(Case::name).collect(joining(", ")) + "."));
    }
}
