package io.alluvium.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.deltalog.SchemaJson;
import java.io.Serializable;
import java.util.List;

/**
 * Durable files that no commit names yet.
 *
 * @param schema the table's, grown to hold the rows of these files
 */
public record WrittenFiles(List<DataFile> files, StructType schema) implements Serializable {
    public WrittenFiles {
        files = List.copyOf(files);
    }

    public long rows() {
        return files.stream().mapToLong(DataFile::rows).sum();
    }

    public static WrittenFiles fromJson(JsonNode json) {
        return new WrittenFiles(
                json.path("files").valueStream().map(DataFile::fromJson).toList(),
                SchemaJson.read(json.path("schema")));
    }

    public ObjectNode toJson() {
        ObjectNode json = Json.object();
        ArrayNode array = json.putArray("files");
        files.forEach(file -> array.add(file.toJson()));
        return json.set("schema", SchemaJson.write(schema));
    }
}
