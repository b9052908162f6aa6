package io.alluvium.internal.deltalog.features;

import static io.alluvium.internal.deltalog.Protocol.NAMED_WRITER_FEATURES;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import java.util.Map;

/** What Spark leaves when it drops a feature: checkpoints that hide the feature from readers. */
public final class CheckpointProtection extends TableFeature {
    CheckpointProtection() {
        super("checkpointProtection", ANY_READER, NAMED_WRITER_FEATURES);
    }

    /** The log before this version may only be cleaned up all at once. -1 if there is no such rule. */
    public long boundary(Map<String, String> properties) {
        String version = properties.get("delta.requireCheckpointProtectionBeforeVersion");
        return version == null ? -1 : requireNonNullElse(Longs.tryParse(version.strip()), Long.MAX_VALUE);
    }
}
