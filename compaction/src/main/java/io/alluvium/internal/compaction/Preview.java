package io.alluvium.internal.compaction;

import io.alluvium.internal.compaction.policy.Forecast;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.policy.Plan;
import io.alluvium.internal.compaction.policy.Policy;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.partition.Partition;
import java.util.List;
import java.util.function.Predicate;

/** What a run would do, without doing any of it. */
public final class Preview {
    private Preview() {}

    /** Every step up to the point where nothing is due, and what would then be waiting. */
    public static Plan of(TableSnapshot snapshot, Goal goal, Predicate<Partition> partitions) {
        Table table = snapshot.table();
        List<DataFile> files = snapshot.files().stream()
                .filter(file -> partitions.test(file.partition()))
                .toList();
        Policy policy = new Policy(goal, snapshot.settings(), table.clock().instant());
        return new Forecast(policy, files, table.deleteBitmaps()::read).planAll();
    }
}
