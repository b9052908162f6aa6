package io.alluvium.internal.schemas.changes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.json.JsonRows;
import io.alluvium.internal.schemas.json.JsonText;
import io.alluvium.internal.schemas.json.Shape;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.schemas.rows.RowSource;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Debezium's events as JSON, typed by the schema in each message or, without one, as other JSON is. */
public final class DebeziumJson implements RowSource {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final DebeziumEvents events;
    private final JsonFraming framing;
    private final Projection projection;
    private final Readers withoutSchema;
    private final ConnectSchemas<Readers> embedded;

    public DebeziumJson(DebeziumEvents events, JsonFraming framing, @Nullable Schema declared, Projection projection) {
        this.events = events;
        this.framing = framing;
        this.projection = projection;
        withoutSchema = new Readers(declared, false);
        embedded = new ConnectSchemas<>(envelope -> new Readers(DebeziumEvents.rowSchema(envelope), true));
    }

    @Override
    public void read(Message message) throws BadMessageException {
        Message.Part value = message.value();
        JsonEnvelope envelope = events.changes().isTombstone(message) ? null : envelope(value);
        if (envelope == null || (envelope.isWrapped() && envelope.payload == null)) {
            events.tombstone(message);
            return;
        }
        if (envelope.operation == null) {
            throw DebeziumEvents.notAnEvent();
        }
        if (envelope.schema == null && events.batch().declared() == null) {
            events.batch()
                    .notice("The events have no schema, so a date, a time or a decimal is stored as the number or"
                            + " Base64 that carries it, unless its column has a type. Set schemas.enable=true on the converter,"
                            + " or describe the row with --schema.");
        }
        Readers readers = envelope.schema == null ? withoutSchema : embedded.get(value.bytes(), envelope.schema);
        requireWholeRow(envelope, readers.embeddedRow, value.bytes());
        events.apply(
                message,
                envelope.operation,
                image(readers, envelope, value.bytes(), envelope.before),
                image(readers, envelope, value.bytes(), envelope.after));
    }

    @Override
    public void learn(Iterable<Message> sample, Shape.Strays strays) {
        JsonRows rows = withoutSchema.whole;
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

    /** MySQL can log an update as its key and the changed columns. Any other source's absent field means null. */
    private void requireWholeRow(JsonEnvelope envelope, @Nullable Schema row, byte[] bytes) throws BadMessageException {
        JsonEnvelope.Range after = envelope.after;
        if (after == null) {
            return;
        }
        int expected = envelope.before == null ? after.members() : envelope.before.members();
        expected = (row != null && row.getType() == Schema.Type.RECORD)
                ? row.getFields().size()
                : expected;
        if (after.members() != expected
                && List.of("mysql", "mariadb").contains(envelope.connector(bytes))
                && (after.members() < expected || lacksColumn(after, bytes))) {
            throw DebeziumEvents.partialImage();
        }
    }

    private boolean lacksColumn(JsonEnvelope.Range image, byte[] bytes) throws BadMessageException {
        Projection fields = new Projection(List.copyOf(image.read(bytes).keySet()));
        return events.batch().rows().schema().names().stream()
                .anyMatch(column -> projection.keeps(column) && !fields.keeps(column));
    }

    private static @Nullable RowImage image(
            Readers readers, JsonEnvelope envelope, byte[] bytes, JsonEnvelope.@Nullable Range range)
            throws BadMessageException {
        if (range == null) {
            return null;
        }
        if (bytes[range.from()] != '{') {
            throw new BadMessageException("The event's before and after must be objects. MongoDB's are text: flatten"
                    + " them with ExtractNewDocumentState, and give --format json.");
        }
        return new Image(readers, envelope, bytes, range);
    }

    /** For the rows of one schema. */
    private final class Readers {
        private final @Nullable Schema embeddedRow;
        private final JsonRows whole;
        private final JsonRows key;
        private @Nullable Map<String, byte[]> defaults;

        Readers(@Nullable Schema row, boolean isEmbedded) {
            embeddedRow = isEmbedded ? row : null;
            whole = new JsonRows(row, projection, events.batch(), true);
            key = new JsonRows(row, events.changes().keyProjection(), events.batch(), true);
        }

        @Nullable
        Object defaultOf(String column, byte[] bytes, JsonEnvelope.Range schema) throws BadMessageException {
            defaults = defaults == null ? defaultsIn(bytes, schema) : defaults;
            byte[] object = defaults.get(column);
            if (object == null) {
                return null;
            }
            int row = events.batch().rows().size();
            try {
                whole.read(object, 0, object.length);
                StructVector rows = events.batch().rows();
                return Values.get(rows.child(rows.schema().indexOf(column)), row);
            } catch (BadMessageException noValueOfTheColumn) {
                return null;
            } finally {
                events.batch().rows().truncate(row);
            }
        }
    }

    /** By column, a JSON object that holds just its default. */
    private static Map<String, byte[]> defaultsIn(byte[] bytes, JsonEnvelope.Range schema) throws BadMessageException {
        Map<String, byte[]> defaults = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        try {
            for (JsonNode part : JSON.readTree(bytes, schema.from(), schema.to() - schema.from())
                    .path("fields")) {
                if (!part.path("field").asText().equals("before")) {
                    continue;
                }
                for (JsonNode field : part.path("fields")) {
                    if (field.hasNonNull("default")) {
                        String name = field.path("field").asText();
                        defaults.put(name, JSON.writeValueAsBytes(Map.of(name, field.get("default"))));
                    }
                }
            }
        } catch (IOException e) {
            throw JsonText.malformed(e);
        }
        return defaults;
    }

    private record Image(Readers readers, JsonEnvelope envelope, byte[] bytes, JsonEnvelope.Range range)
            implements RowImage {
        @Override
        public void append(boolean keyOnly) throws BadMessageException {
            try {
                (keyOnly ? readers.key : readers.whole).read(bytes, range.from(), range.to());
            } catch (AlluviumException e) {
                // Nobody has vouched for a schema that comes inside a message.
                throw new BadMessageException(String.valueOf(e.getMessage()));
            }
        }

        @Override
        public @Nullable Schema schema() {
            return readers.embeddedRow;
        }

        @Override
        public @Nullable Object defaultOf(String column) throws BadMessageException {
            return envelope.schema == null ? null : readers.defaultOf(column, bytes, envelope.schema);
        }

        @Override
        public boolean mayBeFromPostgres() throws BadMessageException {
            return List.of("postgresql", "").contains(envelope.connector(bytes));
        }
    }
}
