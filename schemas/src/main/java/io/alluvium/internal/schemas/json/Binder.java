package io.alluvium.internal.schemas.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.avro.Fit;
import io.alluvium.internal.schemas.avro.Meaning;
import io.alluvium.internal.schemas.avro.Place;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Conversion;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import java.io.IOException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the reader for a vector. The writer's schema, or else the declared one, adds what a column's type does not tell: the
 * unit of a number, aliases, defaults and the alternatives of a union.
 *
 * @param connect whether Kafka Connect wrote the JSON, which spells dates as days and decimals in Base64
 */
record Binder(GrowingRows batch, NewFields newFields, boolean connect) {
    JsonReader bind(Vector vector, @Nullable Schema writer, Place place) {
        Schema schema = AvroSchemas.withoutNull(writer);
        if (schema != null && schema.isUnion() && vector instanceof StructVector branches) {
            return new UnionReaders.Branches(branches, schema, this, place);
        }
        boolean scalar = !(vector instanceof StructVector || vector instanceof ListVector);
        Fit fit = scalar && schema != null && Meaning.isScalar(schema) ? new Fit(schema, place) : null;
        Conversion conversion = fit == null ? null : fit.conversion(vector, place.unit());
        JsonReader reader = bindValue(
                conversion == null ? vector : conversion.staged(), fit == null ? schema : fit.schema(), place);
        if (writer != null && writer.isUnion() && schema != null) {
            reader = UnionReaders.optional(reader, schema);
        }
        return conversion == null ? reader : new Converted(vector, reader, conversion);
    }

    private JsonReader bindValue(Vector vector, @Nullable Schema schema, Place place) {
        if (vector instanceof StructVector struct) {
            return new ObjectReader(struct, schema, Projection.ALL, this, place);
        }
        if (vector instanceof ListVector list) {
            return list.type() instanceof MapType
                    ? new ListReaders.Maps(list, AvroSchemas.itemOf(schema), this, place)
                    : new ListReaders.Arrays(list, AvroSchemas.itemOf(schema), this, place);
        }
        Meaning meaning = schema == null ? Meaning.PLAIN : Meaning.of(schema);
        if (schema != null && meaning == Meaning.DECIMAL) {
            NumberReaders.Text text = Meaning.isConnectDecimal(schema) ? NumberReaders.Text.BASE64 : decimalText();
            return new NumberReaders.Decimals(vector, text, Meaning.scale(schema));
        }
        if (vector.type() instanceof DecimalType decimal) {
            return new NumberReaders.Decimals(vector, decimalText(), decimal.scale());
        }
        return switch ((PrimitiveType) vector.type()) {
            case BOOLEAN -> new NumberReaders.Booleans(vector);
            case BYTE, SHORT, INTEGER, LONG -> new NumberReaders.WholeNumbers(vector);
            case FLOAT, DOUBLE -> new NumberReaders.FloatingPoint(vector);
            case STRING ->
                meaning == Meaning.VARIABLE_SCALE_DECIMAL
                                || (schema == null && place.unit().equals(Unit.DECIMAL_TEXT))
                        ? new NumberReaders.Decimals(vector, NumberReaders.Text.DIGITS, 0)
                        : new TextReaders.Strings((BytesVector) vector);
            case BINARY -> new TextReaders.Binaries((BytesVector) vector);
            case DATE -> new TextReaders.Dates(vector, connect || meaning == Meaning.DATE);
            case TIMESTAMP, TIMESTAMP_NTZ -> new TextReaders.Timestamps(vector, meaning);
        };
    }

    private NumberReaders.Text decimalText() {
        return connect ? NumberReaders.Text.EITHER : NumberReaders.Text.DIGITS;
    }

    private static final class Converted extends JsonReader {
        private final JsonReader staging;
        private final Conversion conversion;

        Converted(Vector vector, JsonReader staging, Conversion conversion) {
            super(vector);
            this.staging = staging;
            this.conversion = conversion;
        }

        @Override
        void readValue(JsonParser parser, JsonToken token) throws IOException, BadMessageException {
            staging.readValue(parser, token);
            conversion.store();
        }
    }
}
