package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.avro.AvroDeclaration;
import io.alluvium.internal.schemas.avro.AvroInput;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.avro.AvroSkipper;
import io.alluvium.internal.schemas.avro.ValueReader;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.RowSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Debezium's events as Avro. The operation comes after the images, so they are first skipped and then read. */
public final class DebeziumAvro implements RowSource {
    private final DebeziumEvents events;
    private final RowKeys keys;
    private final GrowingRows batch;
    private final AvroMessages values;
    private Message message = new Message();

    /** @param declared the schema of events without framing */
    public DebeziumAvro(Changes changes, @Nullable Schema declared, @Nullable RegistryClient registry) {
        events = new DebeziumEvents(changes);
        keys = changes.keys();
        batch = keys.batch();
        values = new AvroMessages(declared, registry, batch, EnvelopeReader::new);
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
            RowImage before = null;
            RowImage after = null;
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
                AvroSkipper.skip(schema, input, batch);
            }
            if (operation == null) {
                throw DebeziumEvents.notAnEvent();
            }
            int end = input.position();
            events.apply(message, operation, before, after);
            input.seek(end);
        }
    }

    private final class ImageReader {
        private final Declaration row;
        private final AvroRows whole;
        private final AvroRows key;
        private final Map<Field, Optional<Object>> defaults = new HashMap<>();

        ImageReader(Schema row) {
            this.row = AvroDeclaration.of(row);
            whole = new AvroRows(row, true, batch.projection(), batch);
            key = new AvroRows(row, true, keys.projection(), batch);
        }

        RowImage at(AvroInput input) {
            return new Image(this, input, input.position());
        }

        @Nullable
        Object defaultOf(String name) {
            StructType columns = batch.rows().schema();
            return defaults.computeIfAbsent(columns.field(columns.indexOf(name)), this::findDefault)
                    .orElse(null);
        }

        private Optional<Object> findDefault(Field column) {
            try {
                return Optional.ofNullable(row.field(column.name()).defaultFor(column))
                        .map(constant -> Values.get(constant, 0));
            } catch (UsageException noValueOfTheColumn) {
                return Optional.empty();
            }
        }
    }

    private record Image(ImageReader reader, AvroInput input, int start) implements RowImage {
        @Override
        public void append(boolean keyOnly) throws BadMessageException {
            input.seek(start);
            (keyOnly ? reader.key : reader.whole).read(input);
        }

        @Override
        public Declaration schema() {
            return reader.row;
        }

        @Override
        public @Nullable Object defaultOf(String column) {
            return reader.defaultOf(column);
        }

        @Override
        public boolean mayBeFromPostgres() {
            return true;
        }
    }

    private @Nullable ImageReader imageReader(Schema.@Nullable Field field) {
        if (field == null || !AvroRows.isRecord(field.schema())) {
            return null;
        }
        return new ImageReader(AvroSchemas.branches(field.schema()).get(0));
    }

    private static Schema resolve(Schema schema, AvroInput input) throws BadMessageException {
        if (!schema.isUnion()) {
            return schema;
        }
        List<Schema> branches = schema.getTypes();
        return branches.get(input.readIndex(branches.size()));
    }
}
