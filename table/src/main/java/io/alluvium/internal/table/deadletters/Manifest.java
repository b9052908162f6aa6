package io.alluvium.internal.table.deadletters;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.errors.AlluviumException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A change to a dead-letter table that takes effect if, and only if, its main table commits to it.
 *
 * @param properties to set on the dead-letter table
 * @param replayed the {@link LetterIds} of letters that have become rows, and so are to be removed
 */
public record Manifest(List<DataFile> added, Map<String, String> properties, Set<String> replayed) {
    private static final int FORMAT = 1;

    public static Manifest removing(Set<String> replayed) {
        return new Manifest(List.of(), Map.of(), replayed);
    }

    static Manifest fromJson(JsonNode json, String place) {
        if (json.path("format").asInt() != FORMAT) {
            throw new AlluviumException("The manifest " + place + " was written by a newer Alluvium. Upgrade.");
        }
        return new Manifest(
                json.path("added").valueStream().map(DataFile::fromJson).toList(),
                Json.MAPPER.convertValue(json.path("properties"), new TypeReference<>() {}),
                json.path("replayed").valueStream().map(JsonNode::asText).collect(Collectors.toSet()));
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object().put("format", FORMAT);
        json.putArray("added").addAll(added.stream().map(DataFile::toJson).toList());
        properties.forEach(json.putObject("properties")::put);
        replayed.forEach(json.putArray("replayed")::add);
        return json;
    }
}
