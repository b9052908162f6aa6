package io.alluvium.internal.table.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Changes the columns of a mapped table as Spark's {@code ALTER TABLE} does. A path has dots between its names. */
public final class OtherEngine {
    private static final String LAST_ID = "delta.columnMapping.maxColumnId";

    private OtherEngine() {}

    public static void rename(Table table, String path, String name) {
        alter(table, (metadata, schema) -> {
            field(schema, path).put("name", name);
            ArrayNode partitions = metadata.withArrayProperty("partitionColumns");
            for (int index = 0; index < partitions.size(); index++) {
                partitions.set(
                        index,
                        partitions.get(index).asText().equals(path)
                                ? name
                                : partitions.get(index).asText());
            }
        });
    }

    public static void drop(Table table, String path) {
        alter(table, (metadata, schema) -> {
            ObjectNode dropped = field(schema, path);
            siblings(schema, path).removeIf(dropped::equals);
        });
    }

    /** @param type as the log spells it */
    public static void add(Table table, String path, String type) {
        alter(table, (metadata, schema) -> {
            ObjectNode properties = metadata.withObjectProperty("configuration");
            int id = properties.get(LAST_ID).asInt() + 1;
            properties.put(LAST_ID, Integer.toString(id));
            siblings(schema, path)
                    .addObject()
                    .put("name", path.substring(path.lastIndexOf('.') + 1))
                    .put("type", type)
                    .put("nullable", true)
                    .putObject("metadata")
                    .put("delta.columnMapping.id", id)
                    .put("delta.columnMapping.physicalName", "col-" + UUID.randomUUID());
        });
    }

    /** @param change gets the {@code metaData} action and its schema */
    public static void alter(Table table, BiConsumer<ObjectNode, JsonNode> change) {
        TableSnapshot snapshot = table.snapshot();
        ObjectNode metadata = snapshot.state().metadata().toJson().deepCopy();
        JsonNode schema = snapshot.schemaJson();
        change.accept(metadata, schema);
        JsonNode action = Json.object().set("metaData", metadata.put("schemaString", schema.toString()));
        try {
            table.storage()
                    .createIfAbsent(
                            DeltaLog.commitPath(snapshot.version() + 1),
                            action.toString().getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ArrayNode siblings(JsonNode schema, String path) {
        int dot = path.lastIndexOf('.');
        return (ArrayNode) (dot < 0 ? schema : field(schema, path.substring(0, dot))).findValue("fields");
    }

    private static ObjectNode field(JsonNode schema, String path) {
        JsonNode field = schema;
        for (String name : Splitter.on('.').split(path)) {
            field = field.findValue("fields")
                    .valueStream()
                    .filter(child -> child.path("name").asText().equals(name))
                    .findFirst()
                    .orElseThrow();
        }
        return (ObjectNode) field;
    }
}
