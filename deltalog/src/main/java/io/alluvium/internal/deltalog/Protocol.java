package io.alluvium.internal.deltalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSortedSet;
import java.util.Set;

/** A {@code protocol} action: what an engine must know to read the table, and to write it. */
public record Protocol(int readerVersion, int writerVersion, Set<String> readerFeatures, Set<String> writerFeatures) {
    /** What every engine reads and writes. */
    public static final Protocol PLAIN = new Protocol(1, 2, Set.of(), Set.of());

    public static final int NAMED_READER_FEATURES = 3;
    public static final int NAMED_WRITER_FEATURES = 7;

    public Protocol {
        readerFeatures = ImmutableSortedSet.copyOf(readerFeatures);
        writerFeatures = ImmutableSortedSet.copyOf(writerFeatures);
    }

    static Protocol fromJson(JsonNode json) {
        return new Protocol(
                json.path("minReaderVersion").asInt(),
                json.path("minWriterVersion").asInt(),
                Set.copyOf(Json.list(json.path("readerFeatures"))),
                Set.copyOf(Json.list(json.path("writerFeatures"))));
    }

    public ObjectNode toJson() {
        ObjectNode json = Json.object().put("minReaderVersion", readerVersion).put("minWriterVersion", writerVersion);
        if (readerVersion >= NAMED_READER_FEATURES) {
            json.set("readerFeatures", Json.array(readerFeatures));
        }
        if (writerVersion >= NAMED_WRITER_FEATURES) {
            json.set("writerFeatures", Json.array(writerFeatures));
        }
        return json;
    }
}
