package io.alluvium.internal.compaction;

import io.alluvium.internal.compaction.policy.ClusterRule;
import io.alluvium.internal.compaction.policy.Forecast;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.policy.Plan;
import io.alluvium.internal.compaction.policy.Policy;
import io.alluvium.internal.compaction.policy.Rule;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.Clustering;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/** What a run is asked to do. */
public record Request(Goal goal, Predicate<Partition> partitions, List<Rule.Factory> rules) {
    public Request(Goal goal, Predicate<Partition> partitions) {
        this(goal, partitions, Policy.RULES);
    }

    /** To sort the rows of each partition that are not all in this order yet, and nothing else. */
    public static Request zorder(Clustering order, Predicate<Partition> partitions) {
        return new Request(Goal.OPTIMIZE, partitions, List.of(policy -> new ClusterRule(policy, order, true)));
    }

    public Policy policy(TableSnapshot snapshot, Instant now) {
        return new Policy(goal, snapshot.settings(), Clustering.of(snapshot), now, rules);
    }

    /** Every step up to the point where nothing is due, and what would then be waiting. None of it is done. */
    public Plan preview(TableSnapshot snapshot) {
        List<DataFile> files = snapshot.files().stream()
                .filter(file -> partitions.test(file.partition()))
                .toList();
        Policy policy = policy(snapshot, snapshot.table().clock().instant());
        return new Forecast(policy, files, snapshot.table().deleteBitmaps()::read).planAll();
    }
}
