package io.alluvium.internal.table;

import static io.alluvium.internal.table.settings.SettingChanges.FEATURE_PREFIX;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.log.Features;
import io.alluvium.internal.table.log.LogState;
import io.alluvium.internal.table.log.Metadata;
import io.alluvium.internal.table.log.Protocol;
import io.alluvium.internal.table.settings.SettingChanges;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import java.util.Map;

/** The protocol and the metadata that a table has after a commit. They are the snapshot's own if unchanged. */
record MetadataChange(Protocol protocol, Metadata metadata) {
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
            metadata = metadata.withLayoutOf(commit.restored.state().metadata());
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
        if (!metadata.settings()
                .get(Settings.STATS_COLUMNS)
                .equals(snapshot.settings().get(Settings.STATS_COLUMNS))) {
            checkStatisticsColumns(metadata.settings(), snapshot.partitioning().fileSchema(metadata.schema()));
        }
        Features.checkWritable(snapshot.table().location(), protocol, metadata);
        return new MetadataChange(protocol, metadata);
    }

    private static void checkStatisticsColumns(Settings settings, StructType stored) {
        for (String path : settings.get(Settings.STATS_COLUMNS)) {
            String name = path.replace("`", "");
            if (!hasField(stored, name)) {
                throw new UsageException("The setting stats-columns names " + name
                        + ", which is no column of the data files." + Spelling.hint(name, stored.names()));
            }
        }
    }

    private static boolean hasField(StructType struct, String path) {
        int dot = path.indexOf('.');
        int parent = dot < 0 ? -1 : struct.indexOf(path.substring(0, dot));
        return struct.indexOf(path) >= 0
                || (parent >= 0
                        && struct.field(parent).type() instanceof StructType nested
                        && hasField(nested, path.substring(dot + 1)));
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
