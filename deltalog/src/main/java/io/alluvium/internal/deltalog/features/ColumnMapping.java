package io.alluvium.internal.deltalog.features;

import io.alluvium.internal.deltalog.Metadata;

/** Columns have other names in the files than in the schema. It is tolerated while its mode is none. */
public final class ColumnMapping extends TableFeature {
    ColumnMapping() {
        super("columnMapping", 2, 5);
    }

    @Override
    Access access(Metadata metadata) {
        String mode = metadata.properties().getOrDefault("delta.columnMapping.mode", "none");
        return mode.equalsIgnoreCase("none") ? Access.WRITE : Access.NONE;
    }
}
