package io.alluvium.internal.sink.rows;

import com.google.common.base.Utf8;
import java.io.IOException;
import java.time.temporal.Temporal;
import java.util.IdentityHashMap;
import org.apache.avro.AvroTypeException;
import org.apache.avro.Conversion;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalType;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.io.Encoder;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumWriter;

/**
 * Refuses what Avro's own writer alters without a word: it narrows any number to the field's type, cuts a fixed or a
 * time, puts a question mark for half a surrogate pair, and takes the fields of a record of another schema by position.
 */
final class ExactDatumWriter extends SpecificDatumWriter<Object> {
    /** The last copy of each record's schema that was found equal to it, as comparing is slow. */
    private final IdentityHashMap<Schema, Schema> equalCopies = new IdentityHashMap<>();

    /** @param recordClass a generated one brings its conversions of logical types */
    ExactDatumWriter(Schema schema, Class<?> recordClass) {
        super(schema, SpecificData.getForClass(recordClass));
    }

    @Override
    protected void writeWithoutConversion(Schema schema, Object value, Encoder out) throws IOException {
        if (value != null && !fits(schema, value)) {
            throw new AvroTypeException("a value of " + value.getClass().getName() + " cannot be stored exactly as "
                    + schema.getFullName() + (value instanceof GenericContainer ? ", as its schema is another" : ""));
        }
        super.writeWithoutConversion(schema, value, out);
    }

    @Override
    protected <T> Object convert(Schema schema, LogicalType type, Conversion<T> conversion, Object value) {
        Object raw = super.convert(schema, type, conversion, value);
        if (value instanceof Temporal
                && !value.equals(Conversions.convertToLogicalType(raw, schema, type, conversion))) {
            throw new AvroTypeException(value + " cannot be stored exactly as " + type.getName());
        }
        return raw;
    }

    private boolean fits(Schema schema, Object value) {
        return switch (schema.getType()) {
            case INT -> isInt(value) || (value instanceof Long number && number == number.intValue());
            case LONG -> isInt(value) || value instanceof Long;
            case FLOAT -> value instanceof Float;
            case DOUBLE -> value instanceof Double || value instanceof Float || isInt(value);
            case STRING -> !(value instanceof String text) || isWellFormed(text);
            case FIXED -> value instanceof GenericFixed fixed && fixed.bytes().length == schema.getFixedSize();
            case RECORD -> value instanceof GenericContainer container && isSame(schema, container.getSchema());
            default -> true;
        };
    }

    private static boolean isInt(Object value) {
        return value instanceof Integer || value instanceof Short || value instanceof Byte;
    }

    private static boolean isWellFormed(String text) {
        try {
            return Utf8.encodedLength(text) >= 0;
        } catch (IllegalArgumentException unpairedSurrogate) {
            return false;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isSame(Schema expected, Schema actual) {
        if (equalCopies.get(expected) != actual) {
            if (!expected.equals(actual)) {
                return false;
            }
            equalCopies.put(expected, actual);
        }
        return true;
    }
}
