package io.alluvium.internal.cli.advise;

import com.google.common.base.Suppliers;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.compaction.vacuum.VacuumResult;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.LogEntry;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** Surveys one table, again and again if need be, and changes nothing. For one thread at a time. */
public final class Surveyor {
    private static final int PASSES_OF_GRACE = 3;

    /** Looking for unused files lists every folder of the table. */
    private static final Duration BETWEEN_LISTINGS = Duration.ofSeconds(30);

    private final Table table;
    private final List<String> filterColumns;
    private final Sampler sampler = new Sampler();
    private final Supplier<VacuumResult> unusedFiles;

    public Surveyor(Table table, List<String> filterColumns) {
        this.table = table;
        this.filterColumns = filterColumns;
        unusedFiles = Suppliers.memoizeWithExpiration(this::findUnusedFiles, BETWEEN_LISTINGS);
    }

    public Survey survey() {
        TableSnapshot snapshot = table.snapshot();
        RowgroupDirectory directory = RowgroupDirectory.of(snapshot);
        Instant now = table.clock().instant();
        Instant overdue =
                now.minus(snapshot.settings().get(Settings.COMPACTION_INTERVAL).multipliedBy(PASSES_OF_GRACE));
        return new Survey(
                snapshot,
                directory,
                sampler.sample(snapshot, directory),
                unusedFiles.get(),
                Leaf.named(snapshot, filterColumns),
                now,
                overdue,
                wasCompactedSince(snapshot, overdue));
    }

    private static boolean wasCompactedSince(TableSnapshot snapshot, Instant time) {
        return snapshot.recentCommits()
                .map(LogEntry::info)
                .takeWhile(commit -> commit.timestamp().isAfter(time))
                .anyMatch(commit -> commit.operation().equals(Goal.COMPACT.operation()));
    }

    private VacuumResult findUnusedFiles() {
        TableSnapshot snapshot = table.snapshot();
        return new Vacuum(table, Retention.of(snapshot.settings())).survey();
    }
}
