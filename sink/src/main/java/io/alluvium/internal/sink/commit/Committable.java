package io.alluvium.internal.sink.commit;

import io.alluvium.internal.table.commit.CheckedRows;
import java.util.List;

/**
 * What all writers sent between two barriers, in each one's order. It is committed whole or not at all.
 *
 * @param sequence rises within an attempt, from 1
 */
record Committable(long sequence, List<CheckedRows> parts) {
    Committable {
        parts = List.copyOf(parts);
    }
}
