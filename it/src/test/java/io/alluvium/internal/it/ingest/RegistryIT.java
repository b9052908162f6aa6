package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.AvroMessages;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.it.harness.Tables;
import io.alluvium.internal.schemas.testing.AvroData;
import io.alluvium.internal.schemas.testing.LocalRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistryIT {
    private static final Schema FIRST = SchemaBuilder.record("event")
            .fields()
            .requiredLong("id")
            .requiredInt("count")
            .endRecord();
    private static final Schema SECOND = SchemaBuilder.record("event")
            .fields()
            .requiredLong("id")
            .requiredString("city")
            .requiredLong("count")
            .endRecord();

    @AutoClose
    private final LocalRegistry registry = LocalRegistry.start();

    private final String topic = Kafka.topic(1);

    @TempDir
    Path folder;

    @Test
    void aWiderTypeStopsTheJobUntilTheTableAllowsItAndThenAllVersionsCompactTogether() {
        Path table = folder.resolve("t");
        send(framed(FIRST, 1L, 10), framed(SECOND, 2L, "Oslo", 1L << 40), framed(FIRST, 3L, 30));

        Json.catchUp(topic, table, "--registry", registry.url()).failed(1, "count", "delta.enableTypeWidening");
        Cli.run("config", table, "delta.enableTypeWidening=true").succeeded();
        Json.catchUp(topic, table, "--registry", registry.url()).succeeded();
        Cli.run("reorganize", table, "--compress-all").succeeded();

        assertThat(Spark.sql("SELECT id, city, count FROM " + Spark.table(table) + " ORDER BY id"))
                .containsExactly(
                        Arrays.asList(1L, null, 10L),
                        Arrays.asList(2L, "Oslo", 1L << 40),
                        Arrays.asList(3L, null, 30L));
    }

    @Test
    void anIdIsWaitedForAndMeansTheSchemaOfItsTopicsContext() {
        Path table = folder.resolve("t");
        LocalRegistry.Entry other = registry.register("other-value", SECOND);
        registry.registerInContext("eu", topic + "-value", other.id(), FIRST);
        Kafka.send(topic, 0, 300, id -> other.frame(AvroData.bare(FIRST, id, 1)));
        registry.failNext(404);

        Json.catchUp(topic, table, "--registry", registry.url()).succeeded();

        assertThat(Tables.sorted(table, "id"))
                .containsExactly(LongStream.range(0, 300).toArray());
    }

    @Test
    void aColumnRemembersItsUnitFromOneRunToTheNext() {
        Path table = folder.resolve("t");
        Schema micros = AvroData.schema("at:" + AvroData.logical("long", "time-micros"));
        Schema millis = AvroData.schema(
                "at:" + AvroData.logical("int", "time-millis"), "x:" + AvroData.logical("long", "fortnights"));

        send(framed(micros, 34_200_000_000L));
        Json.catchUp(topic, table, "--registry", registry.url()).succeeded();
        send(framed(millis, 34_200_000, 1L));

        assertThat(Json.catchUp(topic, table, "--registry", registry.url())
                        .succeeded()
                        .err())
                .contains("Field x has the logical type \"fortnights\"");
        assertThat(Tables.sorted(table, "at")).containsExactly(34_200_000_000L, 34_200_000_000L);
    }

    @Test
    void badFramingMakesLettersButTheRegistrysTroublesMakeNone() throws IOException {
        Path table = folder.resolve("t");
        Path letters = folder.resolve("t_dead_letters");
        String url = registry.url().replace("//", "//user:hunter2@");
        send(
                framed(FIRST, 1L, 1),
                new byte[2],
                new byte[] {9, 0, 0, 0, 1, 2, 2},
                LocalRegistry.frame(999, new byte[2]));
        Json.catchUp(topic, table, "--registry", url, "--registry-option=retry.timeout.ms=300")
                .succeeded();
        assertThat(Tables.sorted(letters, "offset")).containsExactly(1, 2, 3);

        registry.failWith(503);
        send(framed(FIRST, 2L, 2));
        try (Running job = Cli.start(Json.ingest(
                topic,
                table,
                "--registry",
                url,
                "--registry-option=retry.timeout.ms=300",
                "--commit-interval=200ms"))) {
            job.untilPrinted("503");
            registry.failWith(0);
            job.until("the row", () -> Tables.rows(table).size() == 2);
            assertThat(job.stop().succeeded().err()).doesNotContain("hunter2");
        }
        registry.failWith(401);
        send(framed(FIRST, 3L, 3));
        assertThat(Json.catchUp(topic, table, "--registry", url)
                        .failed(1, "401")
                        .err())
                .doesNotContain("hunter2");

        assertThat(Tables.sorted(table, "id")).containsExactly(1, 2);
        assertThat(Tables.rows(letters)).hasSize(3);
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files.filter(file -> file.toString().endsWith(".json")))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content().doesNotContain("hunter2"));
        }
    }

    private byte[] framed(Schema schema, Object... values) {
        return registry.register(topic, schema).frame(AvroMessages.bare(AvroMessages.record(schema, values)));
    }

    private void send(byte[]... values) {
        Kafka.send(Stream.of(values).map(value -> new ProducerRecord<>(topic, value)));
    }
}
