package io.alluvium.internal.deltalog.features;

import static io.alluvium.internal.deltalog.Protocol.NAMED_READER_FEATURES;
import static io.alluvium.internal.deltalog.Protocol.NAMED_WRITER_FEATURES;

import io.alluvium.internal.deltalog.Metadata;

/** A column may take a wider type than its older files have. Its metadata records each such change. */
public final class TypeWidening extends SwitchedFeature {
    TypeWidening() {
        super(
                "typeWidening",
                "delta.enableTypeWidening",
                NAMED_READER_FEATURES,
                NAMED_WRITER_FEATURES,
                "typeWidening-preview");
    }

    @Override
    boolean isNeededBy(Metadata metadata) {
        return metadata.hasColumnMetadata("delta.typeChanges");
    }
}
