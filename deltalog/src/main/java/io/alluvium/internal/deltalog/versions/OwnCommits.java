package io.alluvium.internal.deltalog.versions;

import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.storage.StoredFile;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Watches the commits that one writer has made, for an engine that overwrites them. Spark's default log store for S3
 * looks whether a version is taken and then puts it regardless, so a commit is at risk until that put has arrived.
 */
final class OwnCommits {
    private static final Duration AT_RISK = Duration.ofMinutes(1);

    private final LogFolder folder;
    private final Clock clock;
    private final Deque<Watched> watched = new ArrayDeque<>();
    private OptionalLong lost = OptionalLong.empty();

    private record Watched(long version, String id, StoredFile file, long until) {}

    OwnCommits(LogFolder folder, Clock clock) {
        this.folder = folder;
        this.clock = clock;
    }

    void watch(LogEntry entry, StoredFile file) {
        watched.add(new Watched(entry.version(), entry.info().id(), file, clock.millis() + AT_RISK.toMillis()));
    }

    /** For a log that is another table's by now. */
    void forget() {
        watched.clear();
    }

    /** Takes the last look at those whose risk is over. Returns whether one has been overwritten. */
    boolean checkSettled() throws IOException {
        boolean found = false;
        while (!watched.isEmpty() && watched.getFirst().until() <= clock.millis()) {
            found |= check(watched.removeFirst());
        }
        return found;
    }

    /** Looks at those from this version on. Returns whether one has been overwritten. */
    boolean checkFrom(long version) throws IOException {
        boolean found = false;
        for (Watched commit : List.copyOf(watched)) {
            if (commit.version() >= version && check(commit)) {
                watched.remove(commit);
                found = true;
            }
        }
        return found;
    }

    /** The first version that has been found overwritten since the last call. */
    OptionalLong takeLost() {
        OptionalLong taken = lost;
        lost = OptionalLong.empty();
        return taken;
    }

    private boolean check(Watched commit) throws IOException {
        if (folder.storage().stat(commit.file().path()).equals(Optional.of(commit.file()))
                || folder.entry(commit.version(), false)
                        .filter(entry -> !entry.info().id().equals(commit.id()))
                        .isEmpty()) {
            return false;
        }
        lost = OptionalLong.of(Math.min(commit.version(), lost.orElse(Long.MAX_VALUE)));
        return true;
    }
}
