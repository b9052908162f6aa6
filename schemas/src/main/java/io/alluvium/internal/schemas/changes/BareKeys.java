package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads keys in Avro without framing. A lone value and a record of just that value have the same bytes. */
final class BareKeys {
    private final AvroMessages keys;

    private BareKeys(Schema key, Projection columns, GrowingRows batch) {
        keys = new AvroMessages(key, null, batch, writer -> new AvroRows(writer, null, columns, batch));
    }

    /** Null unless the declared schema has every column of the key. */
    static @Nullable BareKeys of(@Nullable Schema declared, Projection columns, GrowingRows batch) {
        List<Schema.Field> fields = new ArrayList<>();
        for (String column : columns.names()) {
            Schema.Field field = AvroSchemas.fieldOf(declared, column);
            if (field == null) {
                return null;
            }
            fields.add(new Schema.Field(field.name(), AvroSchemas.withoutNull(field.schema())));
        }
        return new BareKeys(Schema.createRecord("Key", null, "io.alluvium", false, fields), columns, batch);
    }

    /** Appends the key as a row whose other columns are null. */
    void append(Message.Part key) throws BadMessageException {
        keys.read(key);
    }
}
