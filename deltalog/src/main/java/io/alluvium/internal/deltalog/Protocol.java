package io.alluvium.internal.deltalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSortedSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A {@code protocol} action: what an engine must know to read the table, and to write it. */
public record Protocol(int readerVersion, int writerVersion, Set<String> readerFeatures, Set<String> writerFeatures) {
    /** What every engine reads and writes. */
    public static final Protocol PLAIN = new Protocol(1, 2, Set.of(), Set.of());

    public static final int NAMED_READER_FEATURES = 3;
    public static final int NAMED_WRITER_FEATURES = 7;

    /** The writer version from which a feature is implied. */
    private static final Map<String, Integer> LEGACY = Map.of(
            "appendOnly", 2,
            "invariants", 2,
            "checkConstraints", 3,
            "changeDataFeed", 4,
            "generatedColumns", 4,
            "columnMapping", 5,
            "identityColumns", 6);

    public Protocol {
        readerFeatures = ImmutableSortedSet.copyOf(readerFeatures);
        writerFeatures = ImmutableSortedSet.copyOf(writerFeatures);
    }

    public boolean supports(String feature) {
        // The one legacy feature that readers must know too.
        if (feature.equals("columnMapping") && readerVersion < 2) {
            return false;
        }
        return writerVersion >= NAMED_WRITER_FEATURES
                ? writerFeatures.contains(feature)
                : writerVersion >= LEGACY.getOrDefault(feature, NAMED_WRITER_FEATURES);
    }

    /** The lowest protocol that has this one's features and one more. Readers need all but the legacy ones. */
    public Protocol with(String feature) {
        if (supports(feature)) {
            return this;
        }
        Integer legacy = LEGACY.get(feature);
        if (legacy != null && writerVersion < NAMED_WRITER_FEATURES) {
            return new Protocol(readerVersion, legacy, readerFeatures, writerFeatures);
        }
        Set<String> writers = new TreeSet<>(writerFeatures);
        LEGACY.keySet().stream().filter(this::supports).forEach(writers::add);
        writers.add(feature);
        if (legacy != null) {
            return new Protocol(readerVersion, NAMED_WRITER_FEATURES, readerFeatures, writers);
        }
        Set<String> readers = new TreeSet<>(readerFeatures);
        readers.add(feature);
        if (writers.contains("columnMapping")) {
            readers.add("columnMapping");
        }
        return new Protocol(NAMED_READER_FEATURES, NAMED_WRITER_FEATURES, readers, writers);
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
