package io.alluvium.internal.deltalog.features;

import io.alluvium.internal.deltalog.Metadata;

/** A feature that binds the values of some columns. Alluvium does not apply such rules, so it only reads their tables. */
final class ColumnRule extends TableFeature {
    private final String metadataKey;

    ColumnRule(String name, int writerVersion, String metadataKey) {
        super(name, ANY_READER, writerVersion);
        this.metadataKey = metadataKey;
    }

    @Override
    boolean allowsWriting(Metadata metadata) {
        return !metadata.hasColumnMetadata(metadataKey);
    }
}
