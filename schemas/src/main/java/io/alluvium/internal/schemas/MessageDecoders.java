package io.alluvium.internal.schemas;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.changes.ConnectJson;
import io.alluvium.internal.schemas.changes.DebeziumAvro;
import io.alluvium.internal.schemas.changes.DebeziumEvents;
import io.alluvium.internal.schemas.changes.DebeziumJson;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.json.JsonMessages;
import io.alluvium.internal.schemas.json.JsonRows;
import io.alluvium.internal.schemas.json.Shape;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.schemas.rows.RowSource;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Makes decoders, and finds the schema for a new table. */
public final class MessageDecoders {
    private MessageDecoders() {}

    /**
     * @param tableSchema null if there is no table yet, in which case the schema grows whatever the settings say
     * @throws io.alluvium.internal.errors.AlluviumException if the table cannot take the declared schema
     */
    public static MessageDecoder create(DecoderSettings settings, @Nullable StructType tableSchema) {
        return over(new GrowingRows(settings, tableSchema), settings);
    }

    private static MessageDecoder over(GrowingRows batch, DecoderSettings settings) {
        Projection projection = new Projection(settings.columns());
        Schema declared = settings.avroSchema() == null ? null : AvroSchemas.parseDeclared(settings.avroSchema());
        Schema row =
                declared != null && settings.format().holdsChanges() ? DebeziumEvents.rowSchema(declared) : declared;
        if (row != null) {
            batch.declare(AvroRows.rowOf(row));
            new AvroRows(row, null, projection, batch).admit();
        }
        Changes changes = new Changes(settings, row, batch);
        Changes keyed = settings.primaryKey().isEmpty() ? null : changes;
        RegistrySettings registry = settings.registry();
        RowSource source =
                switch (settings.format()) {
                    case AVRO -> {
                        AvroMessages values = new AvroMessages(
                                declared, registry, batch, writer -> new AvroRows(writer, declared, projection, batch));
                        yield new PlainMessages(message -> values.read(message.value()), keyed);
                    }
                    case JSON ->
                        new PlainMessages(
                                new JsonMessages(
                                        declared == null
                                                ? new JsonFraming(registry, batch::notice)
                                                : new JsonFraming(registry),
                                        new JsonRows(declared, projection, batch, false)),
                                keyed);
                    case CONNECT_JSON ->
                        new PlainMessages(new ConnectJson(new JsonFraming(registry), projection, batch), keyed);
                    case DEBEZIUM_JSON ->
                        new DebeziumJson(
                                new DebeziumEvents(changes, batch), new JsonFraming(registry), row, projection);
                    case DEBEZIUM_AVRO ->
                        new DebeziumAvro(new DebeziumEvents(changes, batch), declared, registry, projection);
                };
        return new MessageDecoder(batch, source, changes.keyEncodings());
    }

    /** The columns of {@code --schema}, or null if none is given. */
    public static @Nullable StructType declaredSchema(DecoderSettings settings) {
        return settings.avroSchema() == null
                ? null
                : create(settings, null).rows().schema();
    }

    /**
     * The schema that holds the declared columns, the table's, and those of the sample's good messages. It has no
     * fields if none of them gives one. Unlike a decoder, which must type a new JSON field by its first value, this
     * looks at all values.
     */
    public static StructType sampleSchema(
            DecoderSettings settings, @Nullable StructType tableSchema, List<Message> sample) {
        return SampleSchema.of(() -> over(new GrowingRows(settings, tableSchema).asDraft(), settings), sample);
    }

    /** As {@link #sampleSchema}, for JSON of which no record may be bad: a field of mixed values is a string. */
    public static StructType schemaForAll(
            DecoderSettings settings, @Nullable StructType tableSchema, Iterable<Message> records) {
        MessageDecoder decoder = create(settings, tableSchema);
        decoder.learn(records, Shape.Strays.KEPT);
        return decoder.rows().schema();
    }
}
