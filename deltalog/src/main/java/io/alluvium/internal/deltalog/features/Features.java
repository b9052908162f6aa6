package io.alluvium.internal.deltalog.features;

import static io.alluvium.internal.table.settings.SettingChanges.CONSTRAINT_PREFIX;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.deltalog.Protocol;
import io.alluvium.internal.deltalog.versions.LogState;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.settings.Settings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Which of Delta's table features we implement, which a table needs, and the refusal of the others by name. */
public final class Features {
    private static final String TIMESTAMP_NTZ = "timestampNtz";
    private static final List<String> IMPLEMENTED = List.of(
            "appendOnly", "changeDataFeed", "checkConstraints", "deletionVectors", TIMESTAMP_NTZ, "typeWidening");

    /** These ask nothing more of us, or only once a column or a property uses them, which is checked apart. */
    private static final Set<String> TOLERATED = Set.of(
            "vacuumProtocolCheck",
            "checkpointProtection",
            "typeWidening-preview",
            "variantType",
            "variantType-preview",
            "invariants",
            "generatedColumns",
            "identityColumns",
            "columnMapping");

    private static final Map<String, String> FEATURE_OF_COLUMN_METADATA = Map.of(
            "delta.invariants", "invariants",
            "delta.generationExpression", "generatedColumns",
            "delta.identity.start", "identityColumns");

    private Features() {}

    public static void checkReadable(TableLocation table, Protocol protocol, Metadata metadata) {
        refuse("read", table, unreadable(protocol, metadata));
    }

    /** For an earlier version, from which no feature can be dropped. */
    public static void checkWasReadable(TableLocation table, LogState earlier) {
        Set<String> missing = unreadable(earlier.protocol(), earlier.metadata());
        if (!missing.isEmpty()) {
            throw new AlluviumException("Cannot read version " + earlier.version() + " of " + table
                    + ": it used the Delta feature " + String.join(", ", missing)
                    + ", which Alluvium does not implement. Choose a version from after that was dropped.");
        }
    }

    private static Set<String> unreadable(Protocol protocol, Metadata metadata) {
        Set<String> missing = unknown(protocol.readerFeatures());
        if (protocol.readerVersion() > Protocol.NAMED_READER_FEATURES) {
            missing.add("reader version " + protocol.readerVersion());
        }
        if (!metadata.properties()
                .getOrDefault("delta.columnMapping.mode", "none")
                .equalsIgnoreCase("none")) {
            missing.add("columnMapping");
        }
        return missing;
    }

    public static void checkWritable(TableLocation table, Protocol protocol, Metadata metadata) {
        Set<String> missing = unknown(protocol.writerFeatures());
        if (protocol.writerVersion() > Protocol.NAMED_WRITER_FEATURES) {
            missing.add("writer version " + protocol.writerVersion());
        }
        FEATURE_OF_COLUMN_METADATA.forEach((key, feature) -> {
            if (metadata.schemaString().contains(key) && metadata.schemaJson().findValue(key) != null) {
                missing.add(feature);
            }
        });
        refuse("write to", table, missing);
    }

    /** Raises a protocol to what the settings need, and to the features that the user asked for by name. */
    public static Protocol forSettings(Protocol protocol, Settings settings, Collection<String> requested) {
        Protocol raised = protocol;
        for (String feature : requested) {
            raised = raised.with(IMPLEMENTED.stream()
                    .filter(feature::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(() -> new UsageException("The Delta feature " + feature
                            + " is not supported. These are: " + String.join(", ", IMPLEMENTED) + ".")));
        }
        // Named features come first: a legacy version would bring along features that nobody asked for.
        raised = settings.get(Settings.DELETION_VECTORS) ? raised.with("deletionVectors") : raised;
        raised = settings.get(Settings.TYPE_WIDENING) ? raised.with("typeWidening") : raised;
        raised = settings.get(Settings.APPEND_ONLY) ? raised.with("appendOnly") : raised;
        raised = settings.get(Settings.CHANGE_DATA_FEED) ? raised.with("changeDataFeed") : raised;
        boolean constrained =
                settings.properties().keySet().stream().anyMatch(key -> key.startsWith(CONSTRAINT_PREFIX));
        return constrained ? raised.with("checkConstraints") : raised;
    }

    /** The protocol that the columns of a new table need. */
    public static Protocol forSchema(Protocol protocol, Metadata metadata) {
        return localTimestampColumns(metadata).isEmpty() ? protocol : protocol.with(TIMESTAMP_NTZ);
    }

    /** The features that these files and this schema of an earlier version need, and that a protocol has dropped. */
    public static Set<String> dropped(Protocol protocol, Metadata metadata, List<DataFile> files) {
        Set<String> needed = new TreeSet<>();
        if (files.stream().anyMatch(file -> file.deletionVector() != null)) {
            needed.add("deletionVectors");
        }
        if (!localTimestampColumns(metadata).isEmpty()) {
            needed.add(TIMESTAMP_NTZ);
        }
        if (metadata.schemaJson().findValue("delta.typeChanges") != null
                && !protocol.supports("typeWidening-preview")) {
            needed.add("typeWidening");
        }
        needed.removeIf(protocol::supports);
        return needed;
    }

    /** A new column must not lock out the readers of an existing table unasked. */
    public static void checkSchema(TableLocation table, Protocol protocol, Metadata metadata) {
        List<String> columns = protocol.supports(TIMESTAMP_NTZ) ? List.of() : localTimestampColumns(metadata);
        if (!columns.isEmpty()) {
            throw new AlluviumException("Cannot add the column " + columns.get(0) + " to " + table
                    + ": a timestamp without a zone needs a newer Delta protocol, which older readers refuse."
                    + " Set delta.feature.timestampNtz=supported to allow it.");
        }
    }

    private static List<String> localTimestampColumns(Metadata metadata) {
        return metadata.schemaJson()
                .path("fields")
                .valueStream()
                .filter(field -> holdsLocalTimestamp(field.path("type")))
                .map(field -> field.path("name").asText())
                .toList();
    }

    private static boolean holdsLocalTimestamp(JsonNode type) {
        return type.asText().equals("timestamp_ntz")
                || type.path("fields").valueStream().anyMatch(field -> holdsLocalTimestamp(field.path("type")))
                || type.propertyStream()
                        .anyMatch(part -> part.getKey().endsWith("Type") && holdsLocalTimestamp(part.getValue()));
    }

    private static Set<String> unknown(Set<String> features) {
        Set<String> unknown = new TreeSet<>(features);
        unknown.removeIf(feature -> IMPLEMENTED.contains(feature) || TOLERATED.contains(feature));
        return unknown;
    }

    private static void refuse(String action, TableLocation table, Set<String> missing) {
        if (!missing.isEmpty()) {
            throw new AlluviumException("Cannot " + action + " " + table + ": it uses the Delta feature "
                    + String.join(", ", missing) + ", which Alluvium does not implement. Drop the feature with the"
                    + " engine that added it, or use another table.");
        }
    }
}
