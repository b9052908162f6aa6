package io.alluvium.internal.jobs.produce;

import com.google.common.primitives.Bytes;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.load.files.AvroFile;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.avro.AvroInput;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/**
 * Sends the records of files to a topic, which it creates if need be.
 *
 * @param partitions those of a topic that has to be created; null for the broker's default
 * @param keyColumns the fields that make a message's key, as a JSON object; empty for no key
 * @param registry where Avro schemas are registered, for messages with Confluent's framing
 */
public record Produce(
        KafkaConnection kafka,
        String topic,
        @Nullable Integer partitions,
        List<SourceFile> files,
        List<String> keyColumns,
        @Nullable RegistrySettings registry) {
    public Produce {
        long avroFiles = files.stream().filter(Produce::isAvro).count();
        if (avroFiles != 0 && avroFiles != files.size()) {
            throw new UsageException("Avro files become Avro messages and the others JSON, and ingest reads one format"
                    + " from a topic. Send them to two topics.");
        }
        if (registry != null && avroFiles == 0) {
            throw new UsageException("--registry is for Avro files. These become plain JSON messages.");
        }
    }

    public boolean sendsAvro() {
        return isAvro(files.get(0));
    }

    /** Returns how many messages the brokers have acknowledged, which is all of them unless it throws. */
    public long run(Consumer<String> notices, LongConsumer progress) {
        if (sendsAvro() && registry == null) {
            checkOneSchema();
        }
        prepareTopic(notices);
        try (Sender sender = new Sender(kafka, topic, progress)) {
            try {
                files.forEach(file -> send(file, sender));
                return sender.finish();
            } catch (AlluviumException e) {
                throw new AlluviumException(e.getMessage() + " Messages sent: " + sender.settle() + ".", e);
            }
        }
    }

    private void send(SourceFile file, Sender sender) {
        String schema = isAvro(file) ? schemaOf(file).toString() : null;
        byte[] prefix = registry == null || schema == null
                ? new byte[0]
                : RegistryClient.of(registry)
                        .register(topic + "-value", "Avro", schema)
                        .prefix();
        // A registry's serializer sends a value of this schema without its length.
        boolean raw = prefix.length > 0 && schemaOf(file).getType() == Schema.Type.BYTES;
        MessageDecoder keys = keyColumns.isEmpty()
                ? null
                : MessageDecoders.create(
                        DecoderSettings.of(schema == null ? MessageFormat.JSON : MessageFormat.AVRO)
                                .withAvroSchema(schema)
                                .withColumns(keyColumns),
                        null);
        FileMessages.read(
                file,
                (value, record) -> sender.send(
                        keys == null ? null : keyOf(keys, value),
                        Bytes.concat(prefix, raw ? withoutLength(value) : value),
                        file,
                        record));
    }

    private static byte[] withoutLength(byte[] datum) throws BadMessageException {
        AvroInput input = new AvroInput().reset(datum, 0, datum.length);
        return Arrays.copyOfRange(datum, datum.length - input.readLength(), datum.length);
    }

    private byte[] keyOf(MessageDecoder keys, byte[] value) throws IOException, BadMessageException {
        keys.clear();
        try {
            keys.decode(Message.of(null, value));
        } catch (BadMessageException e) {
            // A first record without any of the fields gets the plainer message below.
            if (keys.rows().schema().size() > 0 || !e.field().isEmpty()) {
                throw e;
            }
        }
        // Equal keys must be equal bytes, whatever order and spelling a file gives their fields.
        List<Field> fields = new ArrayList<>();
        for (String column : keyColumns) {
            int index = keys.rows().schema().indexOf(column);
            if (index < 0 || keys.rows().child(index).isNull(0)) {
                throw new BadMessageException("--key names it, but it has no value.").within(column);
            }
            fields.add(Field.nullable(column, keys.rows().child(index).type()));
        }
        return RowJson.of(Conform.to(new StructType(fields), keys.rows()), 0);
    }

    private void checkOneSchema() {
        Schema first = schemaOf(files.get(0));
        for (SourceFile file : files) {
            if (!schemaOf(file).equals(first)) {
                throw new UsageException(
                        file.name() + " has another schema than " + files.get(0).name()
                                + ", and a bare Avro message does not say which it has. Give --registry, or use two topics.");
            }
        }
    }

    private void prepareTopic(Consumer<String> notices) {
        try (KafkaCluster cluster = new KafkaCluster(kafka)) {
            if (cluster.find(List.of(topic)).isEmpty()) {
                NewTopic wanted = new NewTopic(topic, Optional.ofNullable(partitions), Optional.empty());
                int count = cluster.await(
                        cluster.admin().createTopics(List.of(wanted)).numPartitions(topic));
                notices.accept("Created the topic " + topic + " with " + count
                        + (count == 1 ? " partition." : " partitions."));
            } else if (partitions != null && cluster.topic(topic).partitionCount() != partitions) {
                notices.accept("The topic " + topic + " exists, so --partitions does not apply.");
            }
        }
    }

    private static Schema schemaOf(SourceFile file) {
        try (AvroFile container = AvroFile.open(file)) {
            return container.schema();
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static boolean isAvro(SourceFile file) {
        return file.format() == SourceFile.Format.AVRO;
    }
}
