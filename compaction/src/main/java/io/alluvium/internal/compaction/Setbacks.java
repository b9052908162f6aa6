package io.alluvium.internal.compaction;

import com.google.common.collect.Comparators;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.TableSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** The files of steps that failed, and when to try them again. The wait doubles with each failure. */
final class Setbacks {
    private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofHours(1);

    private final Map<String, Setback> byFile = new HashMap<>();

    private record Setback(Instant until, Duration waited, boolean unreadable) {}

    void record(Step step, Outcome.Failed failure, Instant now) {
        for (DataFile file : failure.suspects(step)) {
            Setback last = byFile.get(file.id());
            Duration wait = last == null ? FIRST_WAIT : Comparators.min(last.waited.multipliedBy(2), LONGEST_WAIT);
            byFile.put(file.id(), new Setback(now.plus(wait), wait, failure.unreadable() != null));
        }
    }

    /** The policy plans around such a file, so that it does not hold up its neighbours. */
    boolean isUnreadable(DataFile file, Instant now) {
        Setback setback = byFile.get(file.id());
        return setback != null && setback.unreadable && setback.until.isAfter(now);
    }

    boolean holdsBack(Step step, Instant now) {
        return step.inputs().stream()
                .map(file -> byFile.get(file.id()))
                .anyMatch(setback -> setback != null && setback.until.isAfter(now));
    }

    void forgetRemoved(TableSnapshot snapshot) {
        byFile.keySet().removeIf(id -> snapshot.file(id).isEmpty());
    }
}
