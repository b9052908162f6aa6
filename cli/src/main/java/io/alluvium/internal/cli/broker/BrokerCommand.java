package io.alluvium.internal.cli.broker;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Scratch;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.jobs.pipeline.Choices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "broker", description = "Runs a Kafka broker on this machine until Ctrl-C, for trying things.")
public final class BrokerCommand implements Action {
    private static final int MAX_PORT = 65_535;

    @Option(names = "--port", paramLabel = "P", description = "The port on 127.0.0.1, or 0 for any. Default: 9092.")
    private int port = 9092;

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "Keeps the topics in this folder. Without it they are gone when the broker stops.")
    private @Nullable Path folder;

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        Choices.checkRange("--port", port, 0, MAX_PORT);
        // Kafka does not take well to an interrupt while it starts, so an early Ctrl-C waits for it.
        terminal.onInterrupt(() -> {});
        EmbeddedBroker.explainFatalFaults(terminal);
        try (Scratch scratch = Scratch.of("broker");
                EmbeddedBroker broker =
                        EmbeddedBroker.start(folder != null ? folder : scratch.folder(), port, Map.of())) {
            terminal.print(broker.address());
            terminal.notice("Kafka is ready: pass --brokers " + broker.address() + ". Ctrl-C stops it.");
            terminal.awaitInterrupt();
        }
    }
}
