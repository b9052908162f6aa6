package io.alluvium.internal.schemas;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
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
        GrowingRows batch = new GrowingRows(settings, tableSchema);
        Projection projection = new Projection(settings.columns());
        Schema declared = settings.avroSchema() == null ? null : AvroSchemas.parseDeclared(settings.avroSchema());
        if (declared != null) {
            new AvroRows(declared, null, projection, batch).admit();
        }
        if (settings.format() != MessageFormat.AVRO) {
            throw new UsageException("The format " + settings.format() + " is not supported.");
        }
        AvroMessages values = new AvroMessages(
                declared, settings.registry(), batch, writer -> new AvroRows(writer, declared, projection, batch));
        return new MessageDecoder(batch, message -> {
            if (!message.value().isNull()) {
                values.read(message.value());
            }
        });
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
        MessageDecoder decoder = create(settings, tableSchema);
        decoder.learn(sample);
        for (Message message : sample) {
            try {
                decoder.decode(message);
            } catch (BadMessageException e) {
                // It is reported when the job reaches it.
            }
            decoder.clear();
        }
        return decoder.rows().schema();
    }
}
