package io.alluvium.internal.deltalog.features;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.deltalog.ColumnIds;
import io.alluvium.internal.deltalog.ColumnIds.Naming;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.MappingMode;
import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.util.HashMap;
import java.util.Map;

/**
 * Files know a column by its id or its physical name, so its name can change. A commit gives an id to each column that
 * has none, above every id that the table has ever given.
 */
public final class ColumnMapping extends TableFeature {
    public static final String LAST_ID = "delta.columnMapping.maxColumnId";

    ColumnMapping() {
        super("columnMapping", 2, 5);
    }

    /** The mode for a new table whose user has chosen none. */
    public MappingMode neededFor(Metadata created) {
        return ColumnIds.hasOddName(created.schemaJson()) ? MappingMode.NAME : MappingMode.NONE;
    }

    public Metadata create(Metadata created, MappingMode mode) {
        return mode == MappingMode.NONE ? created : numbered(created, created.schemaJson(), mode, 0, Naming.FIRST);
    }

    /** With an id for each new column. */
    public Metadata complete(Metadata grown) {
        return numbered(grown, grown.schemaJson(), grown.mappingMode(), lastId(grown), Naming.UNIQUE);
    }

    /**
     * Makes an earlier version's files readable again, and keeps every id that has been given since from being reused.
     *
     * @param restored the present metadata with the earlier schema
     */
    public Metadata restore(Metadata present, Metadata earlier, Metadata restored) {
        JsonNode schema = restored.schemaJson();
        int last = Math.max(lastId(present), lastId(earlier));
        if (isEnabledBy(earlier)) {
            return numbered(restored, schema, earlier.mappingMode(), last, Naming.AS_STORED);
        }
        if (!isEnabledBy(present)) {
            return restored;
        }
        ColumnIds.removeAll(schema);
        ColumnIds.adopt(schema, present.schemaJson());
        return numbered(restored, schema, MappingMode.NAME, last, Naming.AS_STORED);
    }

    @Override
    public boolean isEnabledBy(Metadata metadata) {
        return metadata.mappingMode() != MappingMode.NONE;
    }

    @Override
    boolean isNeededBy(Metadata metadata) {
        return isEnabledBy(metadata);
    }

    /** An engine that does not implement the feature may have stored its property like any other. */
    @Override
    void checkReadable(Metadata metadata) {
        if (isEnabledBy(metadata) && !ColumnIds.occurIn(metadata.schemaString())) {
            throw new AlluviumException(Problem.of(
                            "Cannot read a table whose %s is %s, but whose columns have no ids.",
                            MappingMode.PROPERTY, metadata.mappingMode())
                    .remedy("Remove the property with the engine that set it."));
        }
    }

    @Override
    Metadata amend(TableChange change) {
        Metadata metadata = change.metadata();
        Metadata before = change.before();
        if (!isEnabledBy(metadata) || metadata.equals(before)) {
            return metadata;
        }
        JsonNode schema = metadata.schemaJson();
        if (!change.changesSchema() && !isEnabledBy(before)) {
            checkMode(change);
            // Ids that were not in force say nothing of the files.
            ColumnIds.removeAll(schema);
        }
        int last = Math.max(lastId(before), lastId(metadata));
        return numbered(
                metadata, schema, metadata.mappingMode(), last, isEnabledBy(before) ? Naming.UNIQUE : Naming.AS_STORED);
    }

    @Override
    void check(TableChange change) {
        if (!change.changesSchema()) {
            checkMode(change);
        }
    }

    @Override
    void check(TableChange change, LogEntry entry) {
        if (!entry.info().isRestore()) {
            checkMode(change);
        }
    }

    /** Any other change would need all files to be written again. */
    private void checkMode(TableChange change) {
        MappingMode from = change.before().mappingMode();
        MappingMode to = change.metadata().mappingMode();
        if (to != from && (from != MappingMode.NONE || to != MappingMode.NAME)) {
            throw new UsageException(Problem.of(
                            "%s of %s is %s, and an existing table can only go from none to name.",
                            MappingMode.PROPERTY, change.table(), from)
                    .remedy(
                            "To have %s, load it into a new table with %s and %s.",
                            to, Option.FROM_TABLE, Option.SET.with(MappingMode.PROPERTY + "=" + to)));
        }
    }

    private static Metadata numbered(Metadata metadata, JsonNode schema, MappingMode mode, int lastId, Naming naming) {
        Map<String, String> properties = new HashMap<>(metadata.properties());
        properties.put(LAST_ID, Integer.toString(ColumnIds.complete(schema, lastId, naming)));
        if (mode != metadata.mappingMode()) {
            properties.put(MappingMode.PROPERTY, mode.toString());
        }
        return metadata.withSchemaJson(schema).withProperties(properties);
    }

    private static int lastId(Metadata metadata) {
        return metadata.property(LAST_ID, 0, "a whole number", Integer::valueOf);
    }
}
