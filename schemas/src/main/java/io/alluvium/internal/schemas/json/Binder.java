package io.alluvium.internal.schemas.json;

import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.avro.Meaning;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the reader for a vector. A declared schema, where there is one, adds what a column's type does not tell: the
 * unit of a number, aliases, defaults and the alternatives of a union.
 *
 * @param connect whether Kafka Connect wrote the JSON, which spells dates as days and decimals in Base64
 */
record Binder(GrowingRows batch, NewFields newFields, boolean connect) {
    JsonReader bind(Vector vector, @Nullable Schema declared, int depth) {
        Schema schema = AvroSchemas.withoutNull(declared);
        if (schema != null && schema.isUnion() && vector instanceof StructVector branches) {
            return new UnionReaders.Branches(branches, schema, this, depth);
        }
        JsonReader reader = bindValue(vector, schema, depth);
        return declared != null && declared.isUnion() && schema != null
                ? UnionReaders.optional(reader, schema)
                : reader;
    }

    private JsonReader bindValue(Vector vector, @Nullable Schema schema, int depth) {
        if (vector instanceof StructVector struct) {
            return new ObjectReader(struct, schema, Projection.ALL, this, depth);
        }
        if (vector instanceof ListVector list) {
            return list.type() instanceof MapType
                    ? new ListReaders.Maps(list, AvroSchemas.itemOf(schema), this, depth)
                    : new ListReaders.Arrays(list, AvroSchemas.itemOf(schema), this, depth);
        }
        Meaning meaning = schema == null ? Meaning.PLAIN : Meaning.of(schema);
        if (vector.type() instanceof DecimalType decimal) {
            return schema != null && Meaning.isConnectDecimal(schema)
                    ? new NumberReaders.Decimals(vector, NumberReaders.Text.BASE64, Meaning.scale(schema))
                    : new NumberReaders.Decimals(
                            vector, connect ? NumberReaders.Text.EITHER : NumberReaders.Text.DIGITS, decimal.scale());
        }
        return switch ((PrimitiveType) vector.type()) {
            case BOOLEAN -> new NumberReaders.Booleans(vector);
            case BYTE, SHORT, INTEGER, LONG -> new NumberReaders.WholeNumbers(vector);
            case FLOAT, DOUBLE -> new NumberReaders.FloatingPoint(vector);
            case STRING ->
                meaning == Meaning.VARIABLE_SCALE_DECIMAL
                        ? new TextReaders.VariableScaleDecimals((BytesVector) vector)
                        : new TextReaders.Strings((BytesVector) vector);
            case BINARY -> new TextReaders.Binaries((BytesVector) vector);
            case DATE -> new TextReaders.Dates(vector, connect || meaning == Meaning.DATE);
            case TIMESTAMP, TIMESTAMP_NTZ -> new TextReaders.Timestamps(vector, meaning.microsPerUnit());
        };
    }
}
