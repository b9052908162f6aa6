package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.flink.PortOptions;
import io.alluvium.internal.jobs.pipeline.Pipeline.BadMessages;
import io.alluvium.internal.jobs.pipeline.Pipeline.OnBadRecord;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The arguments of {@code ingest}, for the CLI and the job jar alike. Each option is a key of the pipeline file too. */
public final class IngestOptions {
    @Spec(Spec.Target.SELF)
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "PIPELINE.yaml",
            description = "A file with any of these options as its keys. A flag wins over the file.")
    private @Nullable Path file;

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    @Mixin
    private RouteOptions route = new RouteOptions();

    @Mixin
    private DecodingOptions decoding = new DecodingOptions();

    @Option(
            names = "--partition-by",
            paramLabel = "C,...",
            description = "Columns, or day(ts), hour(ts) or month(ts) in UTC. Default: the table's.")
    private String partitionBy = "";

    @Option(
            names = "--primary-key",
            paramLabel = "C,...",
            description = "Upserts by these columns instead of appending. Default: the table's.")
    private String primaryKey = "";

    @Option(
            names = "--sequence-by",
            paramLabel = "C",
            description = "Lets a key's highest value of this column win, not its last change. Default: the table's.")
    private @Nullable String sequenceBy;

    @Option(
            names = "--set",
            paramLabel = "K=V",
            description = "A setting of the table, as alluvium config lists them. Repeatable.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = "--on-bad-record",
            paramLabel = "dead-letter|fail",
            description = "What a message that cannot become rows leads to. Default: dead-letter, but fail for a table"
                    + " with a primary key.")
    private @Nullable String onBadRecord;

    @Option(
            names = "--max-bad-percent",
            paramLabel = "N",
            description = "Stops the job when more of 1,000 messages in a row are bad. Default: 50.")
    private double maxBadPercent = 50;

    @Option(
            names = "--start",
            paramLabel = "earliest|latest|TIME",
            description = "Where to start while the table has no offsets. Default: earliest.")
    private @Nullable String start;

    @Option(names = "--until-latest", description = "Stops once all that was in the topic at the start is committed.")
    private boolean untilLatest;

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "As --until-latest, but stops each partition before its first message of this time or later.")
    private @Nullable String until;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "Owns the offsets, so that a backfill can run beside the live stream. Default: default.")
    private String name = "default";

    @Option(
            names = "--group",
            paramLabel = "G",
            description = "A consumer group that gets a copy of the offsets, for lag monitors. It is never read back.")
    private @Nullable String group;

    @Mixin
    private ExecutionOptions execution = new ExecutionOptions();

    @Mixin
    private PortOptions ports = new PortOptions();

    @Option(
            names = "--dry-run",
            description = "Checks every connection, decodes a sample, prints the schema and the start offsets, and"
                    + " changes nothing.")
    private boolean dryRun;

    public static IngestOptions parse(String... arguments) {
        return parse(List.of(arguments), "");
    }

    /** The last use of an option wins. A complaint starts with {@code place}. */
    static IngestOptions parse(List<String> arguments, String place) {
        IngestOptions options = new IngestOptions();
        try {
            WrongCalls.quietParser(options)
                    .setExpandAtFiles(false)
                    .setOverwrittenOptionsAllowed(true)
                    .parseArgs(arguments.toArray(String[]::new));
        } catch (CommandLine.ParameterException e) {
            throw new UsageException(place + e.getMessage(), e);
        }
        return options;
    }

    /** These options, and the pipeline file's where no flag was given. */
    public IngestOptions withFile() {
        return file == null ? this : FlagsOverFile.merge(spec, file, Environment.ofProcess());
    }

    public boolean dryRun() {
        return dryRun;
    }

    public PortOptions ports() {
        return ports;
    }

    public Pipeline pipeline() {
        return new Pipeline(
                Pipeline.checkedName(name),
                kafka.connection(),
                route.route(),
                decoding.decoding(),
                new TableDefinition(
                        StructType.of(),
                        Partitioning.parse(partitionBy),
                        new PrimaryKey(Choices.names(primaryKey), sequenceBy),
                        settings),
                badMessages(),
                start == null ? null : Moment.parse(start, "--start takes earliest, latest or"),
                until(),
                group,
                execution.execution());
    }

    private BadMessages badMessages() {
        if (!(maxBadPercent >= 0 && maxBadPercent <= 100)) {
            throw new UsageException("--max-bad-percent is " + maxBadPercent + ", but must be from 0 to 100.");
        }
        if (onBadRecord == null) {
            return new BadMessages(null, maxBadPercent);
        }
        boolean keep = Choices.isFirst("--on-bad-record", onBadRecord, "dead-letter", "fail");
        return new BadMessages(keep ? OnBadRecord.DEAD_LETTER : OnBadRecord.FAIL, maxBadPercent);
    }

    private @Nullable Moment until() {
        if (until == null) {
            return untilLatest ? Moment.LATEST : null;
        }
        return Moment.parse(until, "--until takes");
    }
}
