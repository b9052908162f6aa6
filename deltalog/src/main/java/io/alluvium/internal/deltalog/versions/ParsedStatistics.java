package io.alluvium.internal.deltalog.versions;

import static java.time.ZoneOffset.UTC;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A checkpoint's {@code stats_parsed}, which holds the statistics as typed columns, as the JSON that commits hold. */
final class ParsedStatistics {
    private static final Logger LOG = LoggerFactory.getLogger(ParsedStatistics.class);
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

    private ParsedStatistics() {}

    /** By the path of each file that has any. */
    static Map<String, String> read(RowgroupFileReader checkpoint) throws IOException {
        Map<String, String> statistics = new HashMap<>();
        try {
            StructType stored = checkpoint.schema();
            if (stored.indexOf("add") >= 0
                    && stored.field(stored.indexOf("add")).type() instanceof StructType add
                    && add.indexOf("stats_parsed") >= 0) {
                StructType wanted = StructType.of(
                        Field.nullable("path", PrimitiveType.STRING), add.field(add.indexOf("stats_parsed")));
                for (int index = 0; index < checkpoint.rowgroupCount(); index++) {
                    collect(checkpoint.read(index, StructType.of(Field.nullable("add", wanted))), statistics);
                }
            }
        } catch (AlluviumException e) {
            // The rest of the checkpoint has been read, and a file without statistics is only never skipped.
            LOG.warn("Passing over the statistics in {}: {}", checkpoint, e.getMessage());
        }
        return statistics;
    }

    private static void collect(RowgroupReader rowgroup, Map<String, String> statistics) throws IOException {
        for (StructVector rows = rowgroup.next(); rows != null; rows = rowgroup.next()) {
            StructVector added = (StructVector) rows.child(0);
            for (int row = 0; row < rows.size(); row++) {
                JsonNode json = added.isNull(row) ? null : toJson(added.child(1), row);
                if (json != null) {
                    statistics.put((String) Values.get(added.child(0), row), Json.write(json));
                }
            }
        }
    }

    /** Null for a null, and for what the log's JSON cannot spell. */
    private static @Nullable JsonNode toJson(Vector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        if (vector instanceof StructVector struct) {
            ObjectNode object = Json.object();
            for (int index = 0; index < struct.schema().size(); index++) {
                JsonNode member = toJson(struct.child(index), row);
                if (member != null) {
                    object.set(struct.schema().field(index).name(), member);
                }
            }
            return object;
        }
        return toJson(Values.get(vector, row));
    }

    private static @Nullable JsonNode toJson(@Nullable Object value) {
        if (value instanceof String text) {
            return NODES.textNode(text);
        }
        if (value instanceof Boolean flag) {
            return NODES.booleanNode(flag);
        }
        if (value instanceof BigDecimal decimal) {
            return DecimalNode.valueOf(decimal);
        }
        if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            return Double.isFinite(number) ? NODES.numberNode(number) : null;
        }
        if (value instanceof Number number) {
            return NODES.numberNode(number.longValue());
        }
        if (value instanceof LocalDate date) {
            return NODES.textNode(date.toString());
        }
        // Times are cut to milliseconds, as the protocol has it and as readers allow for.
        if (value instanceof Instant instant) {
            return NODES.textNode(TIME.format(LocalDateTime.ofInstant(instant, UTC)) + "Z");
        }
        return value instanceof LocalDateTime local ? NODES.textNode(TIME.format(local)) : null;
    }
}
