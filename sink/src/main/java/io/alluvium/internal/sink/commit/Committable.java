package io.alluvium.internal.sink.commit;

import java.util.List;

/**
 * What all writers sent between two barriers, in each one's order. It is committed whole or not at all.
 *
 * @param sequence rises within an attempt, from 1
 */
record Committable(long sequence, List<CheckedChanges> parts) {
    Committable {
        parts = List.copyOf(parts);
    }
}
