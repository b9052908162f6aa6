package io.alluvium.internal.cli.demo;

import com.google.common.io.MoreFiles;
import io.alluvium.internal.cli.broker.EmbeddedBroker;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Scratch;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.pipeline.Choices;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CancellationException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Shows the whole story on an embedded broker and embedded Flink.")
public final class DemoCommand implements Action {
    private static final long MAX_ROWS = 1_000_000_000;

    @Option(names = "--rows", paramLabel = "N", description = "The rows to leave in the table. Default: 1200000.")
    private long rows = 1_200_000;

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "The table goes to DIR/table; that of an earlier demo is renamed. Default: alluvium-demo.")
    private Path folder = Path.of("alluvium-demo");

    @Override
    public void run(Terminal terminal) throws Exception {
        Choices.checkRange("--rows", rows, 1, MAX_ROWS);
        Path table = folder.resolve("table");
        Files.createDirectories(folder);
        makeWay(table, terminal);
        // The story looks for Ctrl-C between its steps, so that the broker's files are always cleaned up.
        terminal.onInterrupt(() -> {});
        EmbeddedBroker.explainFatalFaults(terminal);
        terminal.notice("Starting Kafka.");
        try (Scratch scratch = Scratch.of("demo");
                EmbeddedBroker broker = EmbeddedBroker.start(scratch.folder().resolve("kafka"), 0, Map.of());
                Shop shop = new Shop(broker.address(), rows, terminal)) {
            Path schema = Files.writeString(scratch.folder().resolve("events.avsc"), ShopEvents.SCHEMA);
            new Story(terminal, shop, schema, table).tell(rows);
        } catch (CancellationException interrupted) {
            terminal.print("The demo was stopped early. What it committed is in " + table + ".");
        }
    }

    /** An earlier demo's table may have gained a user's rows since, so even that is kept. */
    private static void makeWay(Path table, Terminal terminal) throws IOException {
        if (!Files.exists(table, LinkOption.NOFOLLOW_LINKS) || isEmptyFolder(table)) {
            return;
        }
        if (!Files.isDirectory(table) || !isFromDemo(Table.open(TableLocation.of(table)))) {
            throw new AlluviumException(
                    table + " exists and is not from a demo, so it is left alone. Choose another folder with --dir.");
        }
        int number = 1;
        while (Files.exists(table.resolveSibling("table-" + number), LinkOption.NOFOLLOW_LINKS)) {
            number++;
        }
        terminal.notice(
                "The last demo's table is now " + Files.move(table, table.resolveSibling("table-" + number)) + ".");
    }

    private static boolean isEmptyFolder(Path path) throws IOException {
        return Files.isDirectory(path) && MoreFiles.listFiles(path).isEmpty();
    }

    private static boolean isFromDemo(Table table) {
        return table.exists()
                && table.snapshot().transactions().keySet().stream().anyMatch(id -> id.contains(Shop.TOPIC));
    }
}
