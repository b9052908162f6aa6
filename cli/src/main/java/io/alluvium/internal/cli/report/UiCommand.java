package io.alluvium.internal.cli.report;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.StorageOptions;
import io.alluvium.internal.table.Table;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "ui", description = "Serves a live, read-only page about tables' health on this machine, until Ctrl-C.")
public final class UiCommand implements Action {
    private static final int MAX_PORT = 65_535;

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
        if (port < 0 || port > MAX_PORT) {
            throw new UsageException("--port is " + port + ", but must be from 0 to " + MAX_PORT + ".");
        }
        List<LiveReport> reports = tables.stream()
                .map(storage::locate)
                .distinct()
                .map(location -> new LiveReport(options.reporter(Table.open(location))))
                .toList();
        // A wrong path is refused now, and not when somebody opens the page.
        reports.forEach(LiveReport::json);
        try (PageServer server = new PageServer(port, reports)) {
            terminal.print(server.address());
            terminal.notice("Open that address in a browser. Ctrl-C stops the server.");
            terminal.awaitInterrupt();
        }
    }
}
