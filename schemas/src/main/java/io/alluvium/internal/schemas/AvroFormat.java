package io.alluvium.internal.schemas;

import com.google.common.primitives.Bytes;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.schemas.avro.AvroContainer;
import io.alluvium.internal.schemas.avro.AvroDeclaration;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.avro.ValueReader;
import io.alluvium.internal.schemas.changes.AvroKeys;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.changes.KeyReader;
import io.alluvium.internal.schemas.changes.KeyReaders;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.SchemaId;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.RowSource;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Rows in Avro: bare, behind a registry's framing, or in a container. */
record AvroFormat() implements MessageFormat {
    @Override
    public String toString() {
        return "avro";
    }

    @Override
    public String encoding() {
        return AvroMessages.ENCODING;
    }

    @Override
    public Declaration declaration(String schema) {
        return AvroDeclaration.of(AvroSchemas.parseDeclared(schema)).asRow();
    }

    @Override
    public RowSource open(DecoderSettings settings, GrowingRows batch, Changes changes) {
        Function<Schema, ValueReader> rows = writer -> new AvroRows(writer, true, batch.projection(), batch);
        AvroMessages values = new AvroMessages(writer(settings), settings.registryClient(), batch, rows);
        return new RowSource() {
            @Override
            public void read(Message message) throws BadMessageException {
                values.read(message.value());
            }

            @Override
            public boolean readAll(IntFunction<Message> messages, int count) throws BadMessageException {
                return values.readAll(messages, count);
            }
        };
    }

    @Override
    public KeyReader registeredKeys(KeyReaders topic) {
        return AvroKeys.registered(topic);
    }

    /** A registry's serializer sends a value of the schema {@code "bytes"} without its length. */
    @Override
    public UnaryOperator<byte[]> framing(SchemaId id, String schema) {
        boolean raw = AvroSchemas.parseDeclared(schema).getType() == Schema.Type.BYTES;
        return value -> Bytes.concat(id.prefix(), raw ? withoutLength(value) : value);
    }

    @Override
    public BadMessageException recognise(Message.Part value, MessageFormat tried, BadMessageException failure) {
        return AvroContainer.startsAt(value.bytes(), value.offset(), value.end())
                ? new BadMessageException("The message is an Avro container, not " + tried.encoding() + ".")
                        .remedy("Give %s.", Option.FORMAT.with(this))
                : failure;
    }

    /** The schema of messages that do not name theirs. */
    static @Nullable Schema writer(DecoderSettings settings) {
        return settings.schema() == null ? null : AvroSchemas.parseDeclared(settings.schema());
    }

    private static byte[] withoutLength(byte[] datum) {
        int last = 0;
        while (datum[last] < 0) {
            last++;
        }
        return Arrays.copyOfRange(datum, last + 1, datum.length);
    }
}
