package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.GrowingRows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** The defaults of the user's schema, which stand in for fields that a message lacks. */
public final class AvroDefaults {
    private AvroDefaults() {}

    /** A vector whose one row is the field's default, or null if that is null or there is none. */
    public static @Nullable Vector valueOf(Schema.@Nullable Field field, Field column) {
        if (field == null || !field.hasDefaultValue()) {
            return null;
        }
        try {
            if (field.defaultVal() == null || JsonProperties.NULL_VALUE.equals(field.defaultVal())) {
                return null;
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new GenericDatumWriter<>(field.schema())
                    .write(
                            GenericData.get().getDefaultValue(field),
                            new EncoderFactory().directBinaryEncoder(bytes, null));
            GrowingRows allowance = new GrowingRows(DecoderSettings.of(MessageFormat.AVRO), null);
            allowance.begin(bytes.size());
            Vector constant = Vector.of(column.type());
            new Planner(allowance, false)
                    .plan(field.schema(), new Place(field.name(), 0, field.schema(), column.type(), column.unit()))
                    .bind(constant)
                    .read(new AvroInput().reset(bytes.toByteArray(), 0, bytes.size()));
            return constant;
        } catch (IOException | BadMessageException | RuntimeException e) {
            throw new UsageException(
                    "--schema: the default of field " + field.name() + " is not a value of its type.", e);
        }
    }
}
