package io.alluvium.internal.table;

import static io.alluvium.internal.table.settings.SettingChanges.FEATURE_PREFIX;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.deltalog.Protocol;
import io.alluvium.internal.deltalog.features.Features;
import io.alluvium.internal.deltalog.versions.LogState;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.settings.NamedColumns;
import io.alluvium.internal.table.settings.Setting;
import io.alluvium.internal.table.settings.SettingChanges;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The protocol and the metadata that a table has after a commit. They are the snapshot's own if unchanged. */
record MetadataChange(Protocol protocol, Metadata metadata) {
    private static final List<String> LAYOUT_PROPERTIES =
            List.of(TableDefinition.PARTITION_PROPERTY, PrimaryKey.COLUMNS_PROPERTY, PrimaryKey.SEQUENCE_PROPERTY);

    static MetadataChange of(TableSnapshot snapshot, Commit commit) {
        LogState state = snapshot.state();
        Map<String, String> properties = SettingChanges.apply(snapshot.properties(), commit.settings);
        commit.properties.forEach(
                (key, value) -> properties.compute(key, (same, old) -> value.isEmpty() ? null : value));
        List<String> features = properties.keySet().stream()
                .filter(key ->
                        key.startsWith(FEATURE_PREFIX) && !snapshot.properties().containsKey(key))
                .map(key -> key.substring(FEATURE_PREFIX.length()))
                .toList();
        features.forEach(feature -> properties.remove(FEATURE_PREFIX + feature));

        Metadata metadata = state.metadata().withProperties(properties);
        Protocol protocol = snapshot.version() < 0 || !commit.settings.isEmpty()
                ? Features.forSettings(state.protocol(), metadata.settings(), features)
                : state.protocol();
        if (commit.restored != null) {
            metadata = withLayoutOf(commit.restored, metadata);
        }
        boolean widening = metadata.settings().get(Settings.TYPE_WIDENING)
                && (protocol.supports("typeWidening") || protocol.supports("typeWidening-preview"));
        for (StructType schema : commit.schemas) {
            if (!schema.equals(metadata.schema())) {
                metadata = metadata.withSchema(
                        Schemas.merge(metadata.schema(), TableDefinition.nullable(schema), widening));
            }
        }
        if (!metadata.schema().equals(snapshot.schema())) {
            protocol = snapshot.version() < 0 ? Features.forSchema(protocol, metadata) : protocol;
            Features.checkSchema(snapshot.table().location(), protocol, metadata);
        }
        if (metadata.settings().get(Settings.CHANGE_DATA_FEED)) {
            refuseFeedColumns(metadata.schema());
        }
        checkNamedColumns(snapshot, metadata);
        Features.checkWritable(snapshot.table().location(), protocol, metadata);
        return new MetadataChange(protocol, metadata);
    }

    /** How rows are partitioned and keyed belongs to them, and another engine may have replaced that with the schema. */
    private static Metadata withLayoutOf(TableSnapshot earlier, Metadata metadata) {
        Map<String, String> properties = new TreeMap<>(metadata.properties());
        for (String key : LAYOUT_PROPERTIES) {
            properties.compute(key, (same, current) -> earlier.properties().get(key));
        }
        try {
            NamedColumns.check(
                    metadata.settings(),
                    Settings.STATS_COLUMNS,
                    earlier.partitioning().fileSchema(earlier.schema()));
        } catch (UsageException gone) {
            // Spark refuses every change to a table in which this names a column that it lacks.
            properties.compute(
                    Settings.STATS_COLUMNS.property(),
                    (key, current) -> earlier.properties().get(key));
        }
        return metadata.withLayoutOf(earlier.state().metadata()).withProperties(properties);
    }

    /** Only a changed list is checked, so that one from another engine, or from before a restore, stops no commit. */
    private static void checkNamedColumns(TableSnapshot snapshot, Metadata metadata) {
        for (Setting<List<String>> setting : NamedColumns.SETTINGS) {
            if (!metadata.settings().get(setting).equals(snapshot.settings().get(setting))) {
                NamedColumns.check(
                        metadata.settings(), setting, snapshot.partitioning().fileSchema(metadata.schema()));
            }
        }
    }

    private static void refuseFeedColumns(StructType schema) {
        for (String name : List.of("_change_type", "_commit_version", "_commit_timestamp")) {
            if (schema.indexOf(name) >= 0) {
                throw new AlluviumException(
                        "The change data feed adds a column " + name + ", so the table cannot have its own."
                                + " Leave the field out with --columns, or set delta.enableChangeDataFeed=false.");
            }
        }
    }
}
