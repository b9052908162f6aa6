package io.alluvium.internal.it;

import static io.alluvium.internal.schemas.testing.AvroData.container;
import static io.alluvium.internal.schemas.testing.AvroData.record;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.bytes;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import io.alluvium.internal.schemas.testing.AvroData;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.schemas.testing.LocalRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProduceIT {
    private static final Schema FIRST = schema("id:long");
    private static final Schema SECOND = schema("name:string", "id:long");

    private final String topic = "produced-" + UUID.randomUUID();

    @TempDir
    private Path folder;

    @Test
    void avroGoesToANewTopicAndTheSuggestedCommandIngestsIt() throws Exception {
        Outcome sent = produce(avro("a.avro", FIRST, 1L), avro("b.avro", FIRST, 2L), "--partitions", 3)
                .succeeded();

        assertThat(sent.out()).contains("Sent 2 Avro messages");
        assertThat(Kafka.admin()
                        .describeTopics(List.of(topic))
                        .allTopicNames()
                        .get()
                        .get(topic)
                        .partitions())
                .hasSize(3);
        assertThat(ingestAsSuggested(sent)).containsExactlyInAnyOrder(row(1L), row(2L));
    }

    @Test
    void filesOfTwoSchemasNeedARegistry() throws IOException {
        Path first = avro("a.avro", FIRST, 1L);
        Path second = avro("b.avro", SECOND, "b", 2L);

        produce(first, second).failed(2, "b.avro has another schema", "--registry");
        try (LocalRegistry registry = LocalRegistry.start()) {
            Outcome sent = produce(first, second, "--registry", registry.url()).succeeded();

            assertThat(ingestAsSuggested(sent)).containsExactlyInAnyOrder(row(1L, null), row(2L, "b"));
        }
    }

    @Test
    void parquetAndJsonBecomeJsonWithKeys() throws IOException {
        Instant time = Instant.parse("2024-05-17T09:30:00.000001Z");
        StructVector rows = Rows.of(
                Decoding.table(
                        "id:int",
                        "at:" + AvroData.logical("long", "timestamp-micros"),
                        "tags:{'type':'array','items':'string'}"),
                row(1, time, List.of("é\"")));
        Path parquet = folder.resolve("a.parquet");
        try (RowgroupFileWriter writer =
                new RowgroupFileWriter(Files.newOutputStream(parquet), rows.schema(), WriteOptions.NONE)) {
            writer.write(rows, 0, 1);
            writer.finish();
        }
        Path json = Files.write(folder.resolve("b.json"), bytes("[{'id': 2}]"));

        Outcome sent = produce(parquet, json, "--key", "id").succeeded();

        assertThat(ingestAsSuggested(sent, "--kafka-columns"))
                .extracting(row -> row.subList(0, 3))
                .containsExactlyInAnyOrder(row(1L, time, List.of("é\"")), row(2L, null, null));
        assertThat(Tables.column(folder.resolve("table"), "_key"))
                .map(key -> key instanceof byte[] raw ? new String(raw, UTF_8) : key)
                .containsExactlyInAnyOrder("{\"id\":1}", "{\"id\":2}");
    }

    @Test
    void aRecordThatCannotBeSentIsNamedWithHowManyWere() throws IOException {
        Path broken = Files.write(folder.resolve("a.json"), bytes("{'id':1}\n{'id' 2}\n{'id':3}"));
        Path large = Files.write(folder.resolve("b.json"), bytes("{'text':'" + "x".repeat(2 << 20) + "'}"));

        produce(broken).failed(1, "a.json, record 2 (line 2): It is not valid JSON", "Messages sent: 1.");
        produce(large).failed(1, "b.json, record 1: The message is too large", "max.request.size");
        produce(broken, "--key", "name").failed(1, "a.json, record 1", "--key");
        produce(broken, avro("c.avro", FIRST, 1L)).failed(2, "two topics");
    }

    private Path avro(String name, Schema schema, Object... values) throws IOException {
        return Files.write(folder.resolve(name), container(schema, "deflate", List.of(record(schema, values))));
    }

    private Outcome produce(Object... arguments) {
        return Cli.run(Stream.concat(
                        Stream.of("produce", "--brokers", Kafka.brokers(), "--topic", topic), Stream.of(arguments))
                .toArray());
    }

    private List<List<Object>> ingestAsSuggested(Outcome sent, String... more) {
        Path table = folder.resolve("table");
        String command = sent.err()
                .substring(sent.err().indexOf("ingest --brokers"))
                .strip()
                .replace("./" + topic, table.toString());
        Cli.run(Stream.concat(Splitter.on(' ').splitToStream(command), Stream.of(more))
                        .toArray())
                .succeeded();
        return Tables.rows(table).stream()
                .<List<Object>>map(row -> new ArrayList<>(row.values()))
                .toList();
    }
}
