package io.alluvium.internal.table.commit;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Table;
import java.util.List;
import java.util.Map;

/**
 * The files that were written for an operation before its commit began. Once that is made, those that its version does
 * not name are deleted, such as files of keys.
 *
 * @param owned deleted if the commit is known to have failed
 * @param lent the only copy of their rows, which a checkpoint holds, so they outlive a failed commit
 * @param elsewhere in other tables, which get them if the commit is made; otherwise as {@code owned}
 */
public record Holdings(List<DataFile> owned, List<DataFile> lent, Map<Table, List<DataFile>> elsewhere) {
    public static Holdings of(List<DataFile> owned) {
        return new Holdings(owned, List.of(), Map.of());
    }
}
