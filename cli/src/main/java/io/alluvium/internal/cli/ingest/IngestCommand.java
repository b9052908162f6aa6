package io.alluvium.internal.cli.ingest;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.ProgressLine;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.flink.EmbeddedFlink;
import io.alluvium.internal.jobs.flink.JobRunner.Outcome;
import io.alluvium.internal.jobs.ingest.DryRun;
import io.alluvium.internal.jobs.ingest.Ingest;
import io.alluvium.internal.jobs.ingest.IngestListener;
import io.alluvium.internal.jobs.pipeline.IngestOptions;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.text.Text;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "ingest", description = "Pours Kafka topics into Delta tables, exactly once, on embedded Flink.")
public final class IngestCommand implements Action {
    @Mixin
    private IngestOptions flags = new IngestOptions();

    @Override
    public void run(Terminal terminal) throws Exception {
        IngestOptions options = flags.withFile();
        Pipeline pipeline = options.pipeline();
        if (options.dryRun()) {
            DryRun.run(pipeline, terminal::print, terminal::notice);
            return;
        }
        CompletableFuture<Boolean> stop = new CompletableFuture<>();
        terminal.onInterrupt(() -> stop.complete(true));
        EmbeddedFlink flink = new EmbeddedFlink(stop, terminal::notice, options.ports());
        Ingest.Summary summary;
        try (ProgressLine line = terminal.progress("Ingesting")) {
            summary = Ingest.run(pipeline, flink, new Shown(terminal, line));
        }
        if (summary.outcome() == Outcome.CANCELLED) {
            terminal.notice("The job was in no state for a last commit. The next run reads on from the one before.");
        }
        terminal.print(describe(summary));
    }

    private static String describe(Ingest.Summary summary) {
        Tally tally = summary.committed();
        String tables = summary.tables().size() == 1
                ? summary.tables().get(0).toString()
                : Text.count(summary.tables().size(), "table");
        if (tally.messages() == 0) {
            return "No new messages for " + tables + ".";
        }
        return "Committed " + Text.count(tally.rows(), summary.keyed() ? "change" : "row") + " to " + tables
                + clause("; --where left out %s", tally.filtered(), "row")
                + clause("; passed over %s", tally.tombstones(), "tombstone")
                + clause("; set aside %s, which alluvium replay tries again", tally.deadLetters(), "dead letter")
                + ".";
    }

    private static String clause(String words, long count, String noun) {
        return count == 0 ? "" : words.replace("%s", Text.count(count, noun));
    }

    private record Shown(Terminal terminal, ProgressLine line) implements IngestListener {
        @Override
        public void notice(Problem notice) {
            terminal.notice(notice);
        }

        @Override
        public void progress(long rows, long lag) {
            line.update(rows, lag);
        }
    }
}
