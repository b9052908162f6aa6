package io.alluvium.internal.jobs.produce;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Base64;

/** Writes a row as the JSON that ingest reads back: times in ISO 8601, decimals with all digits, bytes in Base64. */
final class RowJson {
    private static final JsonFactory JSON = new JsonFactory();

    @FunctionalInterface
    private interface ValueWriter {
        void write(JsonGenerator out, Vector vector, int row) throws IOException;
    }

    private RowJson() {}

    static byte[] of(StructVector rows, int row) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator out = JSON.createGenerator(bytes)) {
            write(out, rows, row);
        }
        return bytes.toByteArray();
    }

    private static void write(JsonGenerator out, Vector vector, int row) throws IOException {
        if (vector.isNull(row)) {
            out.writeNull();
        } else {
            writerOf(vector.type()).write(out, vector, row);
        }
    }

    private static ValueWriter writerOf(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, BYTE, SHORT, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL ->
                (out, vector, row) -> out.writeRawValue(text(vector, row));
            case STRING, BINARY, DATE, TIMESTAMP, TIMESTAMP_NTZ ->
                (out, vector, row) -> out.writeString(text(vector, row));
            case STRUCT -> (out, vector, row) -> writeStruct(out, (StructVector) vector, row);
            case MAP -> (out, vector, row) -> writeMap(out, (ListVector) vector, row);
            case ARRAY -> (out, vector, row) -> writeArray(out, (ListVector) vector, row);
        };
    }

    private static void writeStruct(JsonGenerator out, StructVector struct, int row) throws IOException {
        out.writeStartObject();
        for (int field = 0; field < struct.schema().size(); field++) {
            out.writeFieldName(struct.schema().field(field).name());
            write(out, struct.child(field), row);
        }
        out.writeEndObject();
    }

    private static void writeMap(JsonGenerator out, ListVector maps, int row) throws IOException {
        StructVector entries = (StructVector) maps.elements();
        out.writeStartObject();
        for (int entry = maps.offsets()[row]; entry < maps.offsets()[row + 1]; entry++) {
            out.writeFieldName(text(entries.child(0), entry));
            write(out, entries.child(1), entry);
        }
        out.writeEndObject();
    }

    private static void writeArray(JsonGenerator out, ListVector arrays, int row) throws IOException {
        out.writeStartArray();
        for (int element = arrays.offsets()[row]; element < arrays.offsets()[row + 1]; element++) {
            write(out, arrays.elements(), element);
        }
        out.writeEndArray();
    }

    private static String text(Vector vector, int row) {
        Object value = Values.get(vector, row);
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : String.valueOf(value);
    }
}
