package io.alluvium.internal.bench.ingest;

import static io.alluvium.internal.bench.ingest.Ingester.ALLUVIUM;
import static io.alluvium.internal.bench.ingest.Ingester.CONSUMER;
import static io.alluvium.internal.bench.ingest.Ingester.FILE_SINK;
import static io.alluvium.internal.bench.ingest.Ingester.SPARK;
import static java.util.function.UnaryOperator.identity;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.bench.workload.ShopEvents;
import io.alluvium.internal.bench.workload.Workload;
import java.util.ArrayList;
import java.util.List;

/** Each contender pours the same topic into a new table. */
public record IngestCase(
        @Override String name, @Override String description, Workload workload, int fullRows, List<Ingester> contenders)
        implements Case {
    private record Result(Ingester contender, Usage gross, Usage net, TableFacts table) {}

    public static Case lineitem() {
        List<Ingester> contenders = List.of(ALLUVIUM, FILE_SINK, SPARK, CONSUMER);
        return new IngestCase("lineitem", "TPC-H lineitem as flat Avro", new Lineitem(), 12_000_000, contenders);
    }

    public static Case nestedAvro() {
        return new IngestCase(
                "nested-avro",
                "Shop events as nested Avro",
                new ShopEvents("avro"),
                6_000_000,
                List.of(ALLUVIUM, SPARK));
    }

    public static Case nestedJson() {
        return new IngestCase(
                "nested-json",
                "Shop events as nested JSON",
                new ShopEvents("json"),
                6_000_000,
                List.of(ALLUVIUM, SPARK));
    }

    @Override
    public void run(Bench bench) throws Exception {
        int rows = bench.scaled(fullRows);
        List<Result> results = new ArrayList<>();
        for (Ingester contender : contenders) {
            if (bench.includes(contender.label)) {
                Usage startUp = IngestRun.of(bench, contender, workload, IngestRun.START_UP_ROWS, identity())
                        .usage();
                IngestRun run = IngestRun.of(bench, contender, workload, rows, identity());
                results.add(new Result(contender, run.usage(), run.usage().netOf(startUp), run.table()));
            }
        }
        print(rows, results);
    }

    private static void print(int rows, List<Result> results) {
        List<Result> peers = results.stream()
                .filter(result -> result.contender != ALLUVIUM && result.contender != CONSUMER)
                .toList();
        double leastCpu =
                peers.stream().mapToDouble(peer -> peer.net.cpuSeconds()).min().orElse(Double.NaN);
        double leastBytes =
                peers.stream().mapToDouble(peer -> peer.table.bytes()).min().orElse(Double.NaN);
        Comparison comparison = new Comparison(
                "",
                "CPU s",
                "net CPU s",
                "net wall s",
                "peak MB",
                "table bytes",
                "files",
                "rows per net CPU s",
                "to best peer",
                "bytes to smallest peer");
        for (Result result : results) {
            comparison.add(
                    result.contender.label,
                    result.gross.cpuSeconds(),
                    result.net.cpuSeconds(),
                    result.net.wallSeconds(),
                    result.gross.peakBytes() >> 20,
                    result.table.bytes(),
                    result.table.files(),
                    Math.round((rows - IngestRun.START_UP_ROWS) / result.net.cpuSeconds()),
                    leastCpu / result.net.cpuSeconds(),
                    result.table.bytes() / leastBytes);
        }
        System.out.printf("%,d rows. Net figures leave out a run of %,d.%n%n", rows, IngestRun.START_UP_ROWS);
        comparison.print();
    }
}
