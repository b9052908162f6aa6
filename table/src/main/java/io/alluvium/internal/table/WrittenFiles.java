package io.alluvium.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Renames;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.deltalog.SchemaJson;
import java.io.Serializable;
import java.util.List;

/**
 * Durable files that no commit names yet.
 *
 * @param schema the table's, grown to hold the rows of these files
 * @param base the table's before it grew, which tells a new column from one that has been dropped since
 */
public record WrittenFiles(List<DataFile> files, StructType schema, StructType base) implements Serializable {
    public WrittenFiles {
        files = List.copyOf(files);
    }

    /** For files that bring no new column. */
    public WrittenFiles(List<DataFile> files, StructType schema) {
        this(files, schema, schema);
    }

    /** What a later version has to hold of these files: their columns by its names, less those that it has dropped. */
    public StructType schemaIn(TableSnapshot later) {
        return new Renames(base, later.schema()).apply(schema).withoutIds();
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
