package io.alluvium.internal.jobs.pipeline;

import static io.alluvium.internal.errors.Option.MAX_BAD_PERCENT;
import static io.alluvium.internal.errors.Option.ON_BAD_RECORD;
import static io.alluvium.internal.errors.Option.START;
import static io.alluvium.internal.errors.Option.UNTIL;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.Wording;
import io.alluvium.internal.jobs.flink.PortOptions;
import io.alluvium.internal.jobs.pipeline.Pipeline.BadMessages;
import io.alluvium.internal.kafka.Moment;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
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

    /** Names the keys of the pipeline file, where they have given the values. */
    private Wording wording = Wording.COMMAND_LINE;

    /** The last use of an option wins. */
    public static IngestOptions parse(String... arguments) {
        IngestOptions options = new IngestOptions();
        WrongCalls.quietParser(options)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .parseArgs(arguments);
        return options;
    }

    /** These options, and the pipeline file's where no flag was given. */
    public IngestOptions withFile() {
        if (file == null) {
            return this;
        }
        FlagsOverFile both = FlagsOverFile.of(spec, file);
        IngestOptions joined = parse(both.arguments().toArray(String[]::new));
        joined.wording = both;
        return joined;
    }

    public boolean dryRun() {
        return dryRun;
    }

    public PortOptions ports() {
        return ports;
    }

    public Pipeline pipeline() {
        try {
            return checked();
        } catch (AlluviumException e) {
            e.wordFor(wording);
            throw e;
        }
    }

    private Pipeline checked() {
        PrimaryKey key = new PrimaryKey(Choices.names(primaryKey), sequenceBy);
        Moment end = untilLatest ? Moment.LATEST : null;
        return new Pipeline(
                Pipeline.checkedName(name),
                kafka.connection(),
                route.route(),
                decoding.decoding(),
                new TableDefinition(StructType.of(), Partitioning.parse(partitionBy), key, settings),
                badMessages(),
                start == null ? null : moment(start, Problem.of("%s takes earliest, latest or", START)),
                until == null ? end : moment(until, Problem.of("%s takes", UNTIL)),
                group,
                execution.execution());
    }

    private BadMessages badMessages() {
        Choices.checkRange(MAX_BAD_PERCENT, maxBadPercent, 0, 100);
        Boolean stop = onBadRecord == null ? null : !Choices.isFirst(ON_BAD_RECORD, onBadRecord, "dead-letter", "fail");
        return new BadMessages(stop, maxBadPercent);
    }

    private Moment moment(String text, Problem expected) {
        return Moment.parse(text, expected.worded(wording));
    }
}
