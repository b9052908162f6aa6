package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.avro.AvroInput;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.avro.AvroSkipper;
import io.alluvium.internal.schemas.avro.ValueReader;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.schemas.rows.RowSource;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Debezium's events as Avro. The operation comes after the images, so they are first skipped and then read. */
public final class DebeziumAvro implements RowSource {
    private final DebeziumEvents events;
    private final @Nullable Schema declaredRow;
    private final Projection projection;
    private final AvroMessages values;
    private Message message = new Message();

    public DebeziumAvro(
            DebeziumEvents events,
            @Nullable Schema declared,
            @Nullable RegistrySettings registry,
            Projection projection) {
        this.events = events;
        this.projection = projection;
        declaredRow = declared == null ? null : DebeziumEvents.rowSchema(declared);
        values = new AvroMessages(declared, registry, events.batch(), EnvelopeReader::new);
    }

    @Override
    public void read(Message next) throws BadMessageException {
        message = next;
        if (next.value().isNull()) {
            events.tombstone(next);
        } else {
            values.read(next.value());
        }
    }

    private final class EnvelopeReader extends ValueReader {
        private final Schema writer;
        private final @Nullable ImageReader beforeReader;
        private final @Nullable ImageReader afterReader;

        EnvelopeReader(Schema writer) {
            this.writer = writer;
            beforeReader = imageReader(AvroSchemas.fieldOf(writer, "before"));
            afterReader = imageReader(AvroSchemas.fieldOf(writer, "after"));
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            Schema envelope = resolve(writer, input);
            if (envelope.getType() != Schema.Type.RECORD) {
                throw DebeziumEvents.notAnEvent();
            }
            DebeziumEvents.Image before = null;
            DebeziumEvents.Image after = null;
            String operation = null;
            for (Schema.Field field : envelope.getFields()) {
                Schema schema = resolve(field.schema(), input);
                if (field.name().equals("op") && schema.getType() == Schema.Type.STRING) {
                    operation = input.readString();
                    continue;
                }
                if (schema.getType() == Schema.Type.RECORD) {
                    before = field.name().equals("before") && beforeReader != null ? beforeReader.at(input) : before;
                    after = field.name().equals("after") && afterReader != null ? afterReader.at(input) : after;
                }
                AvroSkipper.skip(schema, input, events.batch());
            }
            if (operation == null) {
                throw DebeziumEvents.notAnEvent();
            }
            int end = input.position();
            events.apply(message, operation, before, after);
            input.seek(end);
        }
    }

    private record ImageReader(AvroRows whole, AvroRows key) {
        DebeziumEvents.Image at(AvroInput input) {
            int start = input.position();
            return keyOnly -> {
                input.seek(start);
                (keyOnly ? key : whole).read(input);
            };
        }
    }

    private @Nullable ImageReader imageReader(Schema.@Nullable Field field) {
        if (field == null || !AvroRows.isRecord(field.schema())) {
            return null;
        }
        Schema row = AvroSchemas.branches(field.schema()).get(0);
        return new ImageReader(
                new AvroRows(row, declaredRow, projection, events.batch()),
                new AvroRows(row, declaredRow, events.changes().keyProjection(), events.batch()));
    }

    private static Schema resolve(Schema schema, AvroInput input) throws BadMessageException {
        if (!schema.isUnion()) {
            return schema;
        }
        List<Schema> branches = schema.getTypes();
        return branches.get(input.readIndex(branches.size()));
    }
}
