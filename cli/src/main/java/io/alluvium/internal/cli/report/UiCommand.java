package io.alluvium.internal.cli.report;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Failure;
import io.alluvium.internal.cli.shell.PrivateFiles;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.jobs.pipeline.Choices;
import io.alluvium.internal.jobs.pipeline.StorageOptions;
import io.alluvium.internal.table.Table;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "ui", description = "Serves a live, read-only page about tables' health on this machine, until Ctrl-C.")
public final class UiCommand implements Action {
    private static final int MAX_PORT = 65_535;
    private static final Duration FIRST_SURVEYS = Duration.ofSeconds(20);

    @Parameters(arity = "1..*", paramLabel = "TABLE", description = "The tables' paths or URIs.")
    private List<String> tables;

    @Option(names = "--port", paramLabel = "P", description = "The port on 127.0.0.1, or 0 for any. Default: 8090.")
    private int port = 8090;

    @Mixin
    private PageOptions options = new PageOptions();

    @Mixin
    private StorageOptions storage = new StorageOptions();

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        Choices.checkRange("--port", port, 0, MAX_PORT);
        ExecutorService threads = Executors.newCachedThreadPool(
                new ThreadFactoryBuilder().setDaemon(true).build());
        try {
            List<Table> opened = tables.stream()
                    .map(storage::locate)
                    .distinct()
                    .map(location -> Table.open(location).withFiles())
                    .toList();
            List<LiveReport> reports = opened.stream()
                    .map(table -> new LiveReport(options.reporter(table, opened), threads))
                    .toList();
            checkReadable(reports, terminal);
            try (PageServer server = new PageServer(port, reports, key(terminal), threads)) {
                terminal.print(server.address());
                terminal.notice("Open that address in a browser. Whoever has it can see the tables' values."
                        + " Ctrl-C stops the server.");
                terminal.awaitInterrupt();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    /** A wrong path is named now, and not when somebody opens the page. It is refused if there is no other to show. */
    private static void checkReadable(List<LiveReport> reports, Terminal terminal) throws InterruptedException {
        reports.forEach(LiveReport::start);
        Instant deadline = Instant.now().plus(FIRST_SURVEYS);
        List<Renewed.Failed<?>> failures = new ArrayList<>();
        for (LiveReport report : reports) {
            if (report.latest(Duration.between(Instant.now(), deadline)) instanceof Renewed.Failed<?> failed) {
                failures.add(failed);
            }
        }
        if (failures.size() == reports.size()) {
            Throwables.throwIfUnchecked(failures.get(0).cause());
        }
        failures.forEach(failed -> terminal.warn(failed.message() + " The page shows it once it can be read."));
    }

    private static AccessKey key(Terminal terminal) {
        try {
            return AccessKey.in(PrivateFiles.home());
        } catch (IOException e) {
            terminal.warn("The address holds for this run only, as no key can be kept (" + Failure.describe(e) + ").");
            return AccessKey.forOneRun();
        }
    }
}
