package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.json.JsonRows;
import io.alluvium.internal.schemas.json.Shape;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.schemas.rows.RowSource;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Debezium's events as JSON, typed by the schema in each message or, without one, as other JSON is. */
public final class DebeziumJson implements RowSource {
    private final DebeziumEvents events;
    private final JsonFraming framing;
    private final Projection projection;
    private final Readers withoutSchema;
    private final ConnectSchemas<Readers> embedded;

    private record Readers(JsonRows whole, JsonRows key) {}

    public DebeziumJson(DebeziumEvents events, JsonFraming framing, @Nullable Schema declared, Projection projection) {
        this.events = events;
        this.framing = framing;
        this.projection = projection;
        withoutSchema = readers(declared);
        embedded = new ConnectSchemas<>(envelope -> readers(DebeziumEvents.rowSchema(envelope)));
    }

    @Override
    public void read(Message message) throws BadMessageException {
        Message.Part value = message.value();
        JsonEnvelope envelope = value.isNull() ? null : envelope(value);
        if (envelope == null || (envelope.isWrapped() && envelope.payload == null)) {
            events.tombstone(message);
            return;
        }
        if (envelope.operation == null) {
            throw DebeziumEvents.notAnEvent();
        }
        Readers readers = envelope.schema == null ? withoutSchema : embedded.get(value.bytes(), envelope.schema);
        events.apply(
                message,
                envelope.operation,
                image(readers, value.bytes(), envelope.before),
                image(readers, value.bytes(), envelope.after));
    }

    @Override
    public void learn(Iterable<Message> sample, Shape.Strays strays) {
        JsonRows rows = withoutSchema.whole();
        rows.beginSample();
        for (Message message : sample) {
            try {
                JsonEnvelope envelope = envelope(message.value());
                JsonEnvelope.Range image = envelope.after == null ? envelope.before : envelope.after;
                if (envelope.schema != null) {
                    // Declared types beat inferred ones, and decoding the sample finds them.
                    return;
                }
                if (image != null) {
                    rows.observe(message.value().bytes(), image.from(), image.to());
                }
            } catch (BadMessageException e) {
                // It is reported when it is decoded.
            }
        }
        rows.endSample(strays);
    }

    private JsonEnvelope envelope(Message.Part value) throws BadMessageException {
        return new JsonEnvelope(value.bytes(), framing.start(value), value.end());
    }

    private Readers readers(@Nullable Schema row) {
        return new Readers(
                new JsonRows(row, projection, events.batch(), true),
                new JsonRows(row, events.changes().keyProjection(), events.batch(), true));
    }

    private static DebeziumEvents.@Nullable Image image(
            Readers readers, byte[] bytes, JsonEnvelope.@Nullable Range range) throws BadMessageException {
        if (range == null) {
            return null;
        }
        if (bytes[range.from()] != '{') {
            throw new BadMessageException("The event's before and after must be objects. MongoDB's are text: flatten"
                    + " them with ExtractNewDocumentState, and give --format json.");
        }
        return keyOnly -> {
            try {
                (keyOnly ? readers.key() : readers.whole()).read(bytes, range.from(), range.to());
            } catch (AlluviumException e) {
                // Nobody has vouched for a schema that comes inside a message.
                throw new BadMessageException(String.valueOf(e.getMessage()));
            }
        };
    }
}
