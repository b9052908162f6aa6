package io.alluvium.internal.deltalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.columnar.type.StructType;
import java.util.List;

/** A file's statistics in the log, by paths of these columns' names. What they do not say is a missing node. */
public record LoggedStatistics(JsonNode json, StructType columns) {
    public static LoggedStatistics of(DataFile file, StructType columns) {
        return new LoggedStatistics(file.statistics() == null ? Json.object() : Json.parse(file.statistics()), columns);
    }

    public JsonNode min(List<String> path) {
        return find("minValues", path);
    }

    public JsonNode max(List<String> path) {
        return find("maxValues", path);
    }

    public JsonNode nullCount(List<String> path) {
        return find("nullCount", path);
    }

    private JsonNode find(String section, List<String> path) {
        JsonNode node = json.path(section);
        for (String name : columns.physicalPath(path)) {
            node = node.path(name);
        }
        return node;
    }
}
