package io.alluvium.internal.schemas.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.json.JsonRows;
import io.alluvium.internal.schemas.json.Shape;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.schemas.rows.RowSource;
import java.util.Arrays;

/** Rows as Kafka Connect's JSON converter writes them: each a payload, typed by the schema beside it. */
public final class ConnectJson implements RowSource {
    private static final byte[] BEFORE_VALUE = "{\"value\":".getBytes(UTF_8);
    private static final byte[] AFTER_VALUE = {'}'};

    private final JsonFraming framing;
    private final Reader withoutSchema;
    private final ConnectSchemas<Reader> embedded;

    /** @param single whether a payload is the value of one column, rather than a row */
    private record Reader(JsonRows rows, boolean single) {}

    public ConnectJson(JsonFraming framing, Projection projection, GrowingRows batch) {
        this.framing = framing;
        withoutSchema = new Reader(new JsonRows(batch.declared(), projection, batch, true), false);
        embedded = new ConnectSchemas<>(schema ->
                new Reader(new JsonRows(AvroRows.rowOf(schema), projection, batch, true), !AvroRows.isRecord(schema)));
    }

    @Override
    public void read(Message message) throws BadMessageException {
        byte[] bytes = message.value().bytes();
        JsonEnvelope envelope = envelope(message.value());
        JsonEnvelope.Range payload = envelope.payload;
        if (payload == null) {
            return;
        }
        Reader reader = envelope.schema == null ? withoutSchema : embedded.get(bytes, envelope.schema);
        try {
            if (reader.single()) {
                byte[] row = Bytes.concat(
                        BEFORE_VALUE, Arrays.copyOfRange(bytes, payload.from(), payload.to()), AFTER_VALUE);
                reader.rows().read(row, 0, row.length);
            } else {
                reader.rows().read(bytes, payload.from(), payload.to());
            }
        } catch (AlluviumException e) {
            // Nobody has vouched for a schema that comes inside a message.
            throw new BadMessageException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void learn(Iterable<Message> sample, Shape.Strays strays) {
        JsonRows rows = withoutSchema.rows();
        rows.beginSample();
        for (Message message : sample) {
            try {
                JsonEnvelope envelope = envelope(message.value());
                if (envelope.schema != null) {
                    // Declared types beat inferred ones, and decoding the sample finds them.
                    return;
                }
                if (envelope.payload != null) {
                    rows.observe(message.value().bytes(), envelope.payload.from(), envelope.payload.to());
                }
            } catch (BadMessageException e) {
                // It is reported when it is decoded.
            }
        }
        rows.endSample(strays);
    }

    private JsonEnvelope envelope(Message.Part value) throws BadMessageException {
        JsonEnvelope envelope = new JsonEnvelope(value.bytes(), framing.start(value), value.end());
        if (!envelope.isWrapped()) {
            throw new BadMessageException(
                    "The message is not Kafka Connect's envelope, which has just the fields schema"
                            + " and payload. For a converter with schemas.enable=false, give --format json.");
        }
        return envelope;
    }
}
