package io.alluvium.internal.jobs.pipeline;

import static io.alluvium.internal.errors.Option.EVOLUTION;
import static io.alluvium.internal.errors.Option.REGISTRY;
import static io.alluvium.internal.errors.Option.REGISTRY_OPTION;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.decode.Decoding;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.schemas.changes.KeyFormat;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How messages become rows, for {@code ingest} and {@code replay}. */
public final class DecodingOptions {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            completionCandidates = Formats.class,
            description = "One of ${COMPLETION-CANDIDATES}. Default: avro with a schema or a registry, else json.")
    private @Nullable String format;

    @Option(
            names = "--key-format",
            paramLabel = "FORMAT",
            description = "With a primary key, how the messages' keys are encoded: text, number, avro (bare), registry,"
                    + " or plain for any but bare Avro. Default: auto, which goes by the topic's keys.")
    private @Nullable String keyFormat;

    @Option(
            names = "--schema",
            paramLabel = "F.avsc",
            description = "The Avro schema of the messages. It types JSON too. Default: the registry's, the table's, or"
                    + " inferred from JSON.")
    private @Nullable Path schema;

    @Option(
            names = "--registry",
            paramLabel = "URL",
            description = "A schema registry. Messages then carry Confluent's framing.")
    private @Nullable String registry;

    @Option(
            names = "--registry-option",
            paramLabel = "K=V",
            description = "A login or TLS option of the registry, such as basic.auth.user.info=$${LOGIN}. Repeatable.")
    private Map<String, String> registryOptions = new LinkedHashMap<>();

    @Option(
            names = "--evolution",
            paramLabel = "on|off",
            description = "Whether messages may add columns; off enforces the table's schema. Default: on.")
    private @Nullable String evolution;

    @Option(names = "--columns", paramLabel = "C,...", description = "Keeps only these fields. Default: all.")
    private @Nullable String columns;

    @Option(names = "--where", paramLabel = "SQL", description = "Keeps only the rows that match this predicate.")
    private @Nullable String where;

    @Option(
            names = "--kafka-columns",
            description = "Adds the columns _topic, _partition, _offset, _timestamp, _key and _headers.")
    private boolean kafkaColumns;

    static final class Formats implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return MessageFormats.ALL.stream().map(MessageFormat::toString).iterator();
        }
    }

    public Decoding decoding() {
        MessageFormat usual = MessageFormats.assumed(schema != null || registry != null);
        return over(new Decoding(DecoderSettings.of(usual), null, false));
    }

    /** The options that were given, and {@code base} for the rest. */
    public Decoding over(Decoding base) {
        DecoderSettings old = base.decoder();
        DecoderSettings settings = DecoderSettings.of(format == null ? old.format() : MessageFormats.parse(format))
                .withKeyFormat(keyFormat == null ? old.keys().format() : KeyFormat.parse(keyFormat))
                .withSchema(schema == null ? old.schema() : SchemaFile.read(schema))
                .withRegistry(registry(old.registry()))
                .withEvolution(evolution == null ? old.evolution() : Choices.isFirst(EVOLUTION, evolution, "on", "off"))
                .withColumns(columns == null ? old.columns() : Choices.names(columns));
        return new Decoding(settings, where == null ? base.where() : where, kafkaColumns || base.kafkaColumns());
    }

    private @Nullable RegistrySettings registry(@Nullable RegistrySettings old) {
        String url = registry == null && old != null ? old.url() : registry;
        if (url != null) {
            return new RegistrySettings(url, Environment.ofProcess().expand(registryOptions, REGISTRY_OPTION));
        }
        if (!registryOptions.isEmpty()) {
            throw new UsageException(Problem.of("%s needs %s.", REGISTRY_OPTION, REGISTRY));
        }
        return null;
    }
}
