package io.alluvium.internal.schemas.changes;

import com.google.common.collect.Lists;
import io.alluvium.internal.schemas.avro.AvroDeclaration;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.avro.ValueReader;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegistryClient;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads keys in Avro. A lone value and a record of just that value have the same bytes. */
public final class AvroKeys implements KeyReader {
    private final RowKeys keys;
    private final AvroMessages messages;
    private KeyFields fields = KeyFields.LONE_VALUE;

    private AvroKeys(RowKeys keys, @Nullable Schema bare, @Nullable RegistryClient registry) {
        this.keys = keys;
        messages = new AvroMessages(bare, registry, keys.batch(), key -> readerOf(key, bare == null));
    }

    public static KeyReader registered(KeyReaders topic) {
        return new AvroKeys(topic.keys(), null, topic.registry());
    }

    /** For keys without framing. Null unless an Avro schema declares every column of the key. */
    static @Nullable KeyReader bare(RowKeys keys) {
        List<Schema.Field> fields = new ArrayList<>();
        for (String column : keys.names()) {
            if (!(keys.batch().declared().field(column) instanceof AvroDeclaration field)) {
                return null;
            }
            fields.add(new Schema.Field(field.names().get(0), AvroSchemas.withoutNull(field.schema())));
        }
        return new AvroKeys(keys, record(fields), null);
    }

    /** A record of the same encoding whose fields have the names of the table's columns. */
    static Schema asRecord(Schema key, RowKeys keys) {
        if (!AvroRows.isRecord(key)) {
            return AvroRows.asRecord(key, keys.names().get(0));
        }
        Function<Schema.Field, Schema.Field> asColumn =
                field -> new Schema.Field(keys.columnOf(field.name()), field.schema());
        return isRenamed(key, keys)
                ? record(key.getFields().stream().map(asColumn).toList())
                : key;
    }

    @Override
    public KeyFields append(Message.Part key) throws BadMessageException {
        messages.read(key);
        return fields;
    }

    private ValueReader readerOf(Schema key, boolean sent) {
        AvroRows rows = new AvroRows(sent ? asRecord(key, keys) : key, false, keys.projection(), keys.batch());
        KeyFields shown = AvroRows.isRecord(key)
                ? new KeyFields(AvroRows.rowOf(key).getFields().size(), sent && !isRenamed(key, keys))
                : KeyFields.LONE_VALUE;
        return ValueReader.of(input -> {
            rows.read(input);
            fields = shown;
        });
    }

    private static boolean isRenamed(Schema key, RowKeys keys) {
        return key.getType() == Schema.Type.RECORD
                && keys.areRenamed(Lists.transform(key.getFields(), Schema.Field::name));
    }

    private static Schema record(List<Schema.Field> fields) {
        return Schema.createRecord("Key", null, "io.alluvium", false, fields);
    }
}
