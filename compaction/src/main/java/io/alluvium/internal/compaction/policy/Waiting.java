package io.alluvium.internal.compaction.policy;

import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rowgroups that the policy leaves alone for now.
 *
 * @param until when they are due if nothing else happens, or null if time alone will not make them so
 */
public record Waiting(
        List<Rowgroup> rowgroups, String reason, @Nullable Instant until) {
    public Partition partition() {
        return rowgroups.get(0).partition();
    }

    public long liveRows() {
        return rowgroups.stream().mapToLong(Rowgroup::liveRows).sum();
    }

    public long files() {
        return Parcel.byFile(rowgroups).size();
    }

    public long bytes() {
        return rowgroups.stream().mapToLong(Rowgroup::sizeInBytes).sum();
    }
}
