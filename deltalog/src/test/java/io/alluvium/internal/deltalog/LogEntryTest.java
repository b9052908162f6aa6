package io.alluvium.internal.deltalog;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class LogEntryTest {
    private static final DataFile FILE = new DataFile(
            "day=a%20b/f.parquet",
            new Partition(Map.of("day", "a b")),
            100,
            5,
            9,
            "{\"numRecords\":9}",
            Map.of("tag", "x"),
            DeletionVector.inFile(new UUID(1, 2), 1, 34, 2));

    @Test
    void anEntryReadsBackAsItWasWrittenWithItsCommitInfoFirst() {
        CommitInfo info = new CommitInfo(
                "id",
                "before",
                Instant.ofEpochMilli(7),
                "MERGE",
                Map.of("predicate", "a = \"\n\""),
                Map.of("numAddedRows", "9"),
                CommitInfo.OWN_ENGINE,
                true,
                Set.of("renewed"));
        Protocol protocol = new Protocol(3, 7, Set.of("deletionVectors"), Set.of("appendOnly", "deletionVectors"));
        Metadata metadata = Metadata.create(StructType.of(Field.nullable("id", LONG)), List.of("id"), 3)
                .withProperties(Map.of("a", "b"));
        LogEntry entry = new LogEntry(
                1,
                info,
                protocol,
                metadata,
                Map.of("set", new Transaction(4, 7L), "renewed", new Transaction(5, null)),
                List.of(FILE),
                List.of(new Tombstone(FILE, 8)),
                List.of(FILE),
                true);

        String text = new String(entry.toBytes(), UTF_8);
        LogEntry read = parse(text);

        assertThat(text).startsWith("{\"commitInfo\":");
        assertThat(new String(read.withMetadata(metadata).toBytes(), UTF_8).lines())
                .hasSameElementsAs(text.lines().toList());
        assertThat(read.info()).isEqualTo(info);
        assertThat(read.protocol()).isEqualTo(protocol);
        assertThat(read.metadata().toJson()).hasToString(metadata.toJson().toString());
        assertThat(read.added()).containsExactly(FILE);
        assertThat(read.removed().get(0).file().version()).isEqualTo(FILE.version());
        assertThat(read.transactionActions()).isEqualTo(entry.transactionActions());
        assertThat(read.transactions()).isEqualTo(Map.of("set", 4L));
    }

    @Test
    void whatAnotherEngineLeavesOutIsEmptyAndWhatItAddsIsPassedOver() {
        LogEntry read = parse("""
                {"commitInfo":{"operationParameters":{"partitionBy":["a"],"mode":null}}}
                {"domainMetadata":{"domain":"x"}}
                {"remove":{"path":"gone","dataChange":false}}
                """);

        assertThat(read.info().timestamp()).isEqualTo(Instant.ofEpochMilli(99));
        assertThat(read.info().parameters()).isEqualTo(Map.of("partitionBy", "[\"a\"]"));
        assertThat(read.info().isOwn()).isFalse();
        assertThat(read.dataChange()).isFalse();
        assertThat(read.removed().get(0).file().rows()).isEqualTo(DataFile.UNKNOWN_ROWS);
        assertThat(read.removed().get(0).toJson().path("extendedFileMetadata").asBoolean(true))
                .isFalse();
    }

    /** Engines refuse a list of features beside a version that has none. */
    @Test
    void aProtocolListsFeaturesOnlyFromTheVersionsThatHaveLists() {
        assertThat(Protocol.PLAIN.toJson()).hasToString("{\"minReaderVersion\":1,\"minWriterVersion\":2}");
        assertThat(new Protocol(1, 7, Set.of(), Set.of()).toJson())
                .hasToString("{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[]}");
    }

    private static LogEntry parse(String lines) {
        LogEntry.Parser parser = new LogEntry.Parser();
        lines.lines()
                .forEach(line -> Json.parse(line).forEachEntry((kind, body) -> parser.add(kind, (ObjectNode) body)));
        return parser.finish(1, 99);
    }
}
