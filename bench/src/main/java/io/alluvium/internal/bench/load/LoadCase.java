package io.alluvium.internal.bench.load;

import static com.google.common.base.Preconditions.checkState;
import static io.alluvium.internal.bench.workload.Workload.START_UP_ROWS;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Figures;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.bench.workload.ShopEvents;
import io.alluvium.internal.bench.workload.Workload;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** {@code load} beside DuckDB's {@code COPY}. Neither is given a schema. */
public final class LoadCase implements Case {
    private static final Workload EVENTS = new ShopEvents("json");

    private record Run(double cpuSeconds, TableFacts table) {}

    @Override
    public String name() {
        return "load-json";
    }

    @Override
    public String description() {
        return "A file of shop events as JSON, into a new table";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int rows = bench.scaled(6_000_000);
        ListMultimap<String, Run> startUps = ArrayListMultimap.create();
        ListMultimap<String, Run> runs = ArrayListMultimap.create();
        List<String> contenders =
                Stream.of("DuckDB", "Alluvium").filter(bench::includes).toList();
        for (int round = 0; round < bench.repeats(); round++) {
            for (String contender : contenders) {
                startUps.put(contender, measure(bench, contender, START_UP_ROWS));
                runs.put(contender, measure(bench, contender, rows));
            }
        }
        Comparison comparison = new Comparison(
                "", "CPU s", "net CPU s", "table bytes", "net rate to DuckDB's", "rate with start-up to DuckDB's net");
        double duckDbSeconds = Double.NaN;
        for (String contender : contenders) {
            Figures gross = Figures.of(runs.get(contender), Run::cpuSeconds);
            Figures net = gross.less(
                    Figures.of(startUps.get(contender), Run::cpuSeconds).median());
            duckDbSeconds = contender.equals("DuckDB") ? net.median() : duckDbSeconds;
            long bytes = runs.get(contender).get(0).table.bytes();
            comparison.add(contender, gross, net, bytes, duckDbSeconds / net.median(), duckDbSeconds / gross.median());
        }
        System.out.printf("%,d rows. Net figures leave out a run of %,d.%n%n", rows, START_UP_ROWS);
        comparison.print();
    }

    private static Run measure(Bench bench, String contender, int rows) throws IOException, InterruptedException {
        Path source = source(bench, rows);
        Launcher launcher = bench.launcher(bench.emptyFolder("load-" + rows + "-" + contender));
        Path table = Files.createDirectory(launcher.folder().resolve("table"));
        Usage usage = contender.equals("DuckDB")
                ? launcher.peer("", DuckDbCopy.class.getName(), source, table.resolve("events.parquet"))
                : launcher.alluvium("load", table, source, "--parallelism=2");
        TableFacts facts = TableFacts.of(table, EVENTS.checksumColumn());
        checkState(
                facts.rows() == rows && facts.checksum() == (long) rows * (rows - 1) / 2,
                "%s turned %s into %s",
                contender,
                source,
                facts);
        return new Run(usage.cpuSeconds(), facts);
    }

    private static Path source(Bench bench, int rows) throws IOException {
        Path file = bench.keptFolder("load").resolve("events-" + rows + ".json");
        if (!Files.exists(file)) {
            Path draft = file.resolveSibling("draft");
            try (PrintStream lines = new PrintStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
                EVENTS.generate(rows, (group, event) -> {
                    lines.writeBytes(event);
                    lines.write('\n');
                });
            }
            Files.move(draft, file);
        }
        return file;
    }
}
