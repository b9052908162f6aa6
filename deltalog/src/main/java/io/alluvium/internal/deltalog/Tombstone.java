package io.alluvium.internal.deltalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * A {@code remove} action. A file that only got a new deletion vector has one too, and is live all the same.
 *
 * @param deletionTime in milliseconds since the epoch
 */
public record Tombstone(DataFile file, long deletionTime) {
    public static Tombstone fromJson(JsonNode json) {
        return new Tombstone(
                DataFile.fromJson(json), json.path("deletionTimestamp").asLong());
    }

    /** With all that the file's own action says of it, less its bulky statistics. */
    public Tombstone of(DataFile removed) {
        return new Tombstone(removed.withoutStatistics(), deletionTime);
    }

    public ObjectNode toJson() {
        // Another engine's action may have left out the size and the partition.
        ObjectNode json =
                file.identity().put("deletionTimestamp", deletionTime).put("extendedFileMetadata", file.size() > 0);
        return file.rows() < 0 ? json : json.put("stats", "{\"numRecords\":" + file.rows() + "}");
    }
}
