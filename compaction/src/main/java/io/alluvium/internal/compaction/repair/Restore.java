package io.alluvium.internal.compaction.repair;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.util.List;

/** Restores a table. */
public final class Restore {
    private final Restorer restorer;

    public record Difference(
            TableSnapshot current, TableSnapshot target, List<DataFile> added, List<DataFile> removed) {}

    public Restore(Table table, boolean keepOffsets) {
        restorer = new Restorer(table, keepOffsets);
    }

    public Difference plan(long version) {
        Restorer.Difference found = restorer.plan(version);
        return new Difference(found.current(), found.target(), found.added(), found.removed());
    }

    public CommitResult to(long version) {
        return restorer.to(version);
    }
}
