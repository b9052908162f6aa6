package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.AvroMessages;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.common.errors.TopicExistsException;
import org.awaitility.Awaitility;

/** A topic of numbered Avro messages and the table that it is poured into, so that a test can count each row. */
record Flow(String topic, Path table, Path schemaFile) {
    static final Schema SCHEMA =
            SchemaBuilder.record("event").fields().requiredLong("id").endRecord();

    /** A number that never ends. */
    static final byte[] BROKEN = {(byte) 0xff};

    static Flow in(Path folder, int partitions) {
        try {
            Path schemaFile = Files.writeString(folder.resolve("event.avsc"), SCHEMA.toString());
            return new Flow(Kafka.topic(partitions), folder.resolve("events"), schemaFile);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] message(long id) {
        return AvroMessages.bare(AvroMessages.record(SCHEMA, id));
    }

    Path deadLetters() {
        return table.resolveSibling("events_dead_letters");
    }

    void produce(long from, long to) {
        Kafka.send(topic, from, to, Flow::message);
    }

    /** The arguments of an ingest command into this place, which may be the table's URI on faulty storage. */
    Object[] into(Object place, Object... more) {
        return Stream.concat(
                        Stream.of("ingest", "--brokers", Kafka.brokers(), "--topic", topic, "--table", place),
                        Stream.concat(Stream.of("--schema", schemaFile), Stream.of(more)))
                .toArray();
    }

    Object[] ingest(Object... more) {
        return into(table, more);
    }

    Outcome catchUp(Object... more) {
        return Cli.run(ingest(
                Stream.concat(Stream.of("--until-latest"), Stream.of(more)).toArray()));
    }

    Running follow(Object... more) {
        return Cli.start(ingest(Stream.concat(Stream.of("--commit-interval", "200ms"), Stream.of(more))
                .toArray()));
    }

    Outcome reset(Object... more) {
        return Cli.run(Stream.concat(Stream.of("reset-offsets", table, "--brokers", Kafka.brokers()), Stream.of(more))
                .toArray());
    }

    void awaitRows(Running job, long rows) {
        job.until(rows + " rows", () -> ids().length >= rows);
    }

    long[] ids() {
        return Tables.sorted(table, "id");
    }

    void assertOnceEach(long rows) {
        assertThat(ids()).isEqualTo(LongStream.range(0, rows).toArray());
    }

    void recreateTopic(int partitions) throws ExecutionException, InterruptedException {
        Kafka.admin().deleteTopics(List.of(topic)).all().get();
        Awaitility.await()
                .ignoreExceptionsMatching(e -> Throwables.getRootCause(e) instanceof TopicExistsException)
                .untilAsserted(() -> Kafka.createTopic(topic, partitions));
    }
}
