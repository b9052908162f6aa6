package io.alluvium.internal.cli.shell;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAmount;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows as JSON, an object a line. Times are ISO 8601 and bytes are base64. */
final class JsonOutput {
    private static final int ROWS_PER_FLUSH = 1024;
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            // Some control codes lie outside ASCII, where JSON itself would let them through.
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .addModule(new SimpleModule()
                    .addSerializer(Temporal.class, ToStringSerializer.instance)
                    .addSerializer(TemporalAmount.class, ToStringSerializer.instance))
            .build();

    private JsonOutput() {}

    static void printArray(PrintWriter out, List<String> columns, Iterator<? extends List<?>> rows) throws IOException {
        out.print('[');
        for (long row = 1; rows.hasNext(); row++) {
            out.println();
            out.print("  " + object(columns, rows.next()) + (rows.hasNext() ? "," : System.lineSeparator()));
            if (row % ROWS_PER_FLUSH == 0 && out.checkError()) {
                return;
            }
        }
        out.println(']');
        out.flush();
    }

    static void printObject(PrintWriter out, List<String> columns, List<?> values) throws IOException {
        out.println(object(columns, values));
        out.flush();
    }

    static String text(Object value) throws IOException {
        return MAPPER.writeValueAsString(value);
    }

    private static String object(List<String> columns, List<?> values) throws IOException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (int column = 0; column < columns.size(); column++) {
            fields.put(columns.get(column), values.get(column));
        }
        return text(fields);
    }
}
