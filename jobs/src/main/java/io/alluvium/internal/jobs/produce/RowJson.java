package io.alluvium.internal.jobs.produce;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Writes a row as the JSON that ingest reads back: times in ISO 8601, decimals with all digits, bytes in Base64. */
final class RowJson {
    private static final JsonFactory JSON = new JsonFactory();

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
        } else if (vector instanceof StructVector struct) {
            out.writeStartObject();
            for (int field = 0; field < struct.schema().size(); field++) {
                out.writeFieldName(struct.schema().field(field).name());
                write(out, struct.child(field), row);
            }
            out.writeEndObject();
        } else if (vector instanceof ListVector list) {
            writeList(out, list, list.offsets()[row], list.offsets()[row + 1]);
        } else {
            Object value = Values.get(vector, row);
            if (value instanceof Number || value instanceof Boolean) {
                out.writeRawValue(text(value));
            } else {
                out.writeString(text(value));
            }
        }
    }

    private static void writeList(JsonGenerator out, ListVector list, int from, int to) throws IOException {
        if (list.type() instanceof MapType && list.elements() instanceof StructVector entries) {
            out.writeStartObject();
            for (int entry = from; entry < to; entry++) {
                out.writeFieldName(text(Values.get(entries.child(0), entry)));
                write(out, entries.child(1), entry);
            }
            out.writeEndObject();
        } else {
            out.writeStartArray();
            for (int element = from; element < to; element++) {
                write(out, list.elements(), element);
            }
            out.writeEndArray();
        }
    }

    private static String text(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : String.valueOf(value);
    }
}
