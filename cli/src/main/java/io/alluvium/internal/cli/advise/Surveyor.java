package io.alluvium.internal.cli.advise;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.compaction.vacuum.VacuumResult;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Surveys one table, again and again if need be, and changes nothing. For one thread at a time. */
public final class Surveyor {
    private static final int PASSES_OF_GRACE = 3;

    /** A look at the files themselves lists every folder of the table, so it is made less often the longer it takes. */
    private static final Range<Duration> BETWEEN_LOOKS = Range.closed(Duration.ofSeconds(3), Duration.ofSeconds(30));

    private static final int REST_PER_LOOK = 10;

    private final Table table;
    private final List<String> filterColumns;
    private final Sampler sampler = new Sampler();
    private @Nullable Look look;

    /** What was seen in the table's folder, which the log does not tell. */
    private record Look(Map<String, String> lostFiles, VacuumResult unusedFiles, Instant next) {}

    public Surveyor(Table table, List<String> filterColumns) {
        this.table = table;
        this.filterColumns = filterColumns;
    }

    public Survey survey() {
        TableSnapshot snapshot = table.snapshot();
        RowgroupDirectory directory = RowgroupDirectory.of(snapshot);
        Instant now = table.clock().instant();
        Instant overdue =
                now.minus(snapshot.settings().get(Settings.COMPACTION_INTERVAL).multipliedBy(PASSES_OF_GRACE));
        if (look == null || now.isAfter(look.next)) {
            look = look(snapshot, directory);
        }
        return new Survey(
                snapshot,
                directory,
                sampler.sample(snapshot, directory),
                Maps.filterKeys(
                        look.lostFiles,
                        snapshot.files().stream().map(DataFile::id).collect(toSet())::contains),
                look.unusedFiles,
                Leaf.named(snapshot, filterColumns),
                now,
                overdue,
                wasCompactedSince(snapshot, overdue));
    }

    private static boolean wasCompactedSince(TableSnapshot snapshot, Instant time) {
        try {
            return snapshot.recentCommits()
                    .map(LogEntry::info)
                    .takeWhile(commit -> commit.timestamp().isAfter(time))
                    .anyMatch(commit -> commit.operation().equals(Goal.COMPACT.operation()));
        } catch (AlluviumException damagedCommit) {
            // The latest version does not need it, and no finding is excused by a job that cannot be seen.
            return false;
        }
    }

    private Look look(TableSnapshot snapshot, RowgroupDirectory directory) {
        Stopwatch work = Stopwatch.createStarted();
        sampler.forget();
        var unused = sampler.sample(snapshot, directory);
        Map<String, String> lostFiles = LostFiles.of(snapshot);
        VacuumResult unusedFiles = new Vacuum(table, Retention.of(snapshot.settings())).survey();
        // The first look also loads classes, so it says little of the next.
        Duration rest = look == null ? Duration.ZERO : work.elapsed().multipliedBy(REST_PER_LOOK);
        rest = Comparators.min(Comparators.max(rest, BETWEEN_LOOKS.lowerEndpoint()), BETWEEN_LOOKS.upperEndpoint());
        return new Look(lostFiles, unusedFiles, table.clock().instant().plus(rest));
    }
}
