package io.alluvium.internal.deltalog.versions;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A checkpoint's {@code stats_parsed}, which holds the statistics as typed columns, as the JSON that commits hold. */
final class ParsedStatistics {
    private static final Logger LOG = LoggerFactory.getLogger(ParsedStatistics.class);

    private ParsedStatistics() {}

    /** By the path of each file that has any. */
    static Map<String, String> read(RowgroupFileReader checkpoint) throws IOException {
        Map<String, String> statistics = new HashMap<>();
        try {
            if (checkpoint.schema().find("add").map(Field::type).orElse(null) instanceof StructType add
                    && add.indexOf("stats_parsed") >= 0) {
                StructType wanted =
                        StructType.of(Field.nullable("path", PrimitiveType.STRING), add.field("stats_parsed"));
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
            for (int row = 0; row < rows.size(); row++) {
                JsonNode add = ActionRows.get(rows.child(0), row);
                if (add.has("stats_parsed")) {
                    statistics.put(add.path("path").asText(), Json.write(add.get("stats_parsed")));
                }
            }
        }
    }
}
