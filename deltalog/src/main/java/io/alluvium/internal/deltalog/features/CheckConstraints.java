package io.alluvium.internal.deltalog.features;

import com.google.common.collect.ImmutableSortedMap;
import io.alluvium.internal.deltalog.Metadata;
import java.util.Map;

/** SQL conditions that every row must meet. Writers check the rows, as the log cannot. */
public final class CheckConstraints extends TableFeature {
    /** A constraint's name follows it in the key of a property. */
    public static final String PREFIX = "delta.constraints.";

    CheckConstraints() {
        super("checkConstraints", ANY_READER, 3);
    }

    /** The SQL of each constraint, by name. */
    public Map<String, String> of(Metadata metadata) {
        ImmutableSortedMap.Builder<String, String> constraints = ImmutableSortedMap.naturalOrder();
        metadata.properties().forEach((key, sql) -> {
            if (key.startsWith(PREFIX)) {
                constraints.put(key.substring(PREFIX.length()), sql);
            }
        });
        return constraints.buildOrThrow();
    }

    @Override
    public boolean isEnabledBy(Metadata metadata) {
        return !of(metadata).isEmpty();
    }
}
