package io.alluvium.internal.cli.demo;

import com.google.common.collect.ObjectArrays;
import io.alluvium.internal.cli.config.ConfigCommand;
import io.alluvium.internal.cli.ingest.IngestCommand;
import io.alluvium.internal.cli.inspect.RowgroupsCommand;
import io.alluvium.internal.cli.maintain.CompactCommand;
import io.alluvium.internal.cli.maintain.RewriteCommand;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.ProgressLine;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.jobs.flink.EmbeddedFlink;
import io.alluvium.internal.jobs.ingest.Ingest;
import io.alluvium.internal.jobs.pipeline.IngestOptions;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.text.Text;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The demo's steps. Each is a real command, shown as a user would type it. Ctrl-C cancels the rest. */
final class Story {
    private static final long MAX_TRICKLE_ROWS = 5_000;
    private static final int TRICKLE_BATCHES = 5;
    private static final long POLL_MILLIS = 50;

    private final Terminal terminal;
    private final Shop shop;
    private final String schema;
    private final String path;
    private final Table table;

    Story(Terminal terminal, Shop shop, Path schema, Path table) {
        this.terminal = terminal;
        this.shop = shop;
        this.schema = schema.toString();
        this.path = table.toString();
        this.table = Table.open(TableLocation.of(table));
    }

    void tell(long rows) throws Exception {
        long trickle = Math.min(MAX_TRICKLE_ROWS, rows / 10);
        burst(rows - trickle);
        if (trickle > 0) {
            trickle(trickle);
        }
        compact();
        suggest();
    }

    private void burst(long rows) throws Exception {
        terminal.print("\n1. A burst: " + Text.count(rows, "shop event") + " reach Kafka as Avro. Every 1,048,576 rows"
                + " become a\n   compressed rowgroup at once, and so does a remnant of 102,400 or more.");
        try (ProgressLine progress = terminal.progress("Producing")) {
            shop.send(rows, progress::update);
        }
        // One writer and one commit, so that a small demo still fills a rowgroup.
        run(new IngestCommand(), ingest("--until-latest", "--parallelism", "1", "--commit-interval", "1h"));
        run(new RowgroupsCommand(), path);
    }

    private void trickle(long rows) throws Exception {
        terminal.print("\n2. A trickle: " + Text.count(rows, "more event") + ", in small commits. They are readable at"
                + " once, as the delta\n   files of an OPEN rowgroup. A compression delay keeps them there.");
        run(new ConfigCommand(), path, "compression-delay=10min", "open-rowgroup.max-idle=0s");
        String[] arguments = ingest("--commit-interval", "500ms", "--parallelism", "1");
        show("ingest", arguments);
        CompletableFuture<Boolean> stop = new CompletableFuture<>();
        FutureTask<Ingest.Summary> job = new FutureTask<>(() -> Ingest.run(
                IngestOptions.parse(arguments).pipeline(),
                new EmbeddedFlink(stop, terminal::notice),
                terminal::notice));
        new Thread(job, "demo-ingest").start();
        try {
            for (int batch = 0; batch < TRICKLE_BATCHES; batch++) {
                sendAndWatch((rows + batch) / TRICKLE_BATCHES, job);
            }
        } finally {
            stop.complete(true);
            job.get();
        }
        run(new RowgroupsCommand(), path);
    }

    private void sendAndWatch(long rows, Future<?> job) throws Exception {
        long expected = table.snapshot().liveRows() + rows;
        shop.send(rows, sent -> {});
        while (table.snapshot().liveRows() < expected && !job.isDone()) {
            checkInterrupt();
            Thread.sleep(POLL_MILLIS);
        }
        if (rows > 0 && !job.isDone()) {
            terminal.print("Version " + table.snapshot().version() + " has " + Text.count(expected, "row") + ".");
        }
    }

    private void compact() throws Exception {
        terminal.print("\n3. Compaction waits out the delay. Settings live in the table, so lifting the delay works at"
                + " once:\n   the remnants are compressed, and then merged.");
        run(new CompactCommand(), path, "--dry-run");
        run(new ConfigCommand(), path, "compression-delay=0s");
        run(new CompactCommand(), path);
        run(new RewriteCommand.Reorganize(), path, "--compress-all");
        // The table is the user's to experiment with now, so it goes back to the defaults.
        Alter.settings(Map.of("compression-delay", "", "open-rowgroup.max-idle", ""))
                .commit(table);
        run(new RowgroupsCommand(), path);
    }

    private void suggest() {
        String quoted = ShellWords.quote(path);
        terminal.print("\n" + path + " is a plain Delta Lake table of "
                + Text.count(table.snapshot().liveRows(), "row") + ". Try next:\n");
        terminal.print("  alluvium query " + quoted + " 'SELECT country, count(*) FROM t GROUP BY country'");
        terminal.print("  alluvium advise " + quoted + "    # what is wrong with it, if anything");
        terminal.print("  alluvium ui " + quoted + "    # its rowgroups and columns, in a browser");
        terminal.print("  alluvium ingest --brokers HOST:9092 --topic TOPIC --table PATH --dry-run");
        terminal.print("\nSpark, Polars (read_delta) and other Delta readers open that folder as it is.");
    }

    private String[] ingest(String... options) {
        String[] always = {"--brokers", shop.brokers(), "--topic", Shop.TOPIC, "--schema", schema, "--table", path};
        return ObjectArrays.concat(always, options, String.class);
    }

    private void run(Action command, String... arguments) throws Exception {
        show(command.getClass().getAnnotation(Command.class).name(), arguments);
        try {
            CommandLine.populateCommand(command, arguments).run(terminal);
        } finally {
            checkInterrupt();
        }
    }

    private void show(String command, String... arguments) {
        checkInterrupt();
        terminal.print("\n$ alluvium " + command + " " + ShellWords.line((Object[]) arguments));
    }

    private void checkInterrupt() {
        if (terminal.isInterrupted()) {
            throw new CancellationException();
        }
    }
}
