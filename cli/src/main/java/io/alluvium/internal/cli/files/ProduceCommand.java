package io.alluvium.internal.cli.files;

import static io.alluvium.internal.errors.ShellWords.quote;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.ProgressLine;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.jobs.pipeline.Choices;
import io.alluvium.internal.jobs.pipeline.Environment;
import io.alluvium.internal.jobs.pipeline.KafkaOptions;
import io.alluvium.internal.jobs.produce.Produce;
import io.alluvium.internal.load.files.SourceFiles;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import io.alluvium.internal.text.Text;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "produce", description = "Sends the records of Avro, Parquet or JSON files to a topic.")
public final class ProduceCommand implements Action {
    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description =
                    "Files or folders as load takes them, but not CSV. Avro is sent as Avro, and the rest as JSON.")
    private List<Path> files;

    @Mixin
    private KafkaOptions kafka;

    @Option(
            names = "--topic",
            required = true,
            paramLabel = "T",
            description = "The topic, which is created if it is absent.")
    private String topic;

    @Option(names = "--partitions", paramLabel = "N", description = "A new topic's partitions. Default: the broker's.")
    private @Nullable Integer partitions;

    @Option(
            names = "--key",
            paramLabel = "C,...",
            description = "Keys each message by these fields, which keeps a key's records in order. Default: no key.")
    private @Nullable String key;

    @Option(
            names = "--registry",
            paramLabel = "URL",
            description = "Registers the schemas of Avro files here, and frames the messages as Confluent does.")
    private @Nullable String registry;

    @Option(
            names = "--registry-option",
            paramLabel = "K=V",
            description = "A login or TLS option of the registry. Repeatable.")
    private Map<String, String> registryOptions = new LinkedHashMap<>();

    @Override
    public boolean printsItsResult() {
        return false;
    }

    @Override
    public void run(Terminal terminal) {
        Choices.checkRange("--partitions", partitions, 1, Integer.MAX_VALUE);
        RegistrySettings server = registry == null
                ? null
                : new RegistrySettings(registry, Environment.ofProcess().expand(registryOptions, "--registry-option"));
        Produce produce =
                new Produce(kafka.connection(), topic, partitions, SourceFiles.find(files), Choices.names(key), server);
        long sent;
        try (ProgressLine line = terminal.progress("Sending")) {
            sent = produce.run(terminal::notice, line::update);
        }
        terminal.print("Sent " + Text.count(sent, produce.format().encoding() + " message") + " to " + topic + ".");
        terminal.notice("To pour them into a table:");
        terminal.notice("  " + ingestCommand(produce));
    }

    private String ingestCommand(Produce produce) {
        String decoding = produce.registry() != null
                ? " --registry " + quote(produce.registry().toString())
                : produce.format().needsSchema()
                        ? " --schema " + quote(produce.files().get(0).name())
                        : "";
        return "alluvium ingest --brokers " + quote(produce.kafka().brokers()) + " --topic " + quote(topic) + decoding
                + " --table " + quote("./" + topic) + " --until-latest";
    }
}
