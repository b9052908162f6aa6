package io.alluvium.internal.compaction.vacuum;

import com.google.common.collect.Comparators;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.text.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long things that are no longer needed are kept.
 *
 * @param removed from a file's removal, for readers of older versions
 * @param orphans from the last write to a file that is in no version, for writers that have yet to commit it
 * @param log from a commit
 */
public record Retention(Duration removed, Duration orphans, Duration log) {
    private static final Duration LEAST_FOR_ORPHANS = Duration.ofDays(1);

    /** A writer that stalls for longer than the log is kept could commit a version that was cleaned up. */
    private static final Duration LEAST_FOR_LOG = Duration.ofMinutes(10);

    /** The table's own, but never so short that it could disturb a running writer. */
    public static Retention of(Settings settings) {
        return of(settings, null, false);
    }

    /** @param asked in place of {@code vacuum.retention}, which it may undercut only if forced */
    public static Retention of(Settings settings, @Nullable Duration asked, boolean force) {
        Duration configured = settings.get(Settings.VACUUM_RETENTION);
        Duration removed = asked == null ? configured : asked;
        Duration log = settings.get(Settings.LOG_RETENTION);
        if (force) {
            return new Retention(removed, removed, log);
        }
        if (removed.compareTo(configured) < 0) {
            throw new UsageException(Problem.of(
                            "%s is shorter than the table's vacuum.retention of %s. Running queries may fail, and older"
                                    + " versions can no longer be read or restored.",
                            Option.RETAIN.with(Durations.format(removed)), Durations.format(configured))
                    .remedy("Add %s if you mean it.", Option.FORCE));
        }
        return new Retention(removed, Comparators.max(removed, LEAST_FOR_ORPHANS), Comparators.max(log, LEAST_FOR_LOG));
    }
}
