package io.alluvium.internal.deltalog.versions;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.deltalog.Protocol;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.deltalog.Transaction;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.settings.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The log replayed up to a version. Under trickle, a week's tombstones outnumber the live files by far, and every
 * operator of a job follows the log. So a state holds them only while they are few, and {@link DeltaLog#tombstones}
 * reads the rest again for the rare caller that wants them.
 */
public final class LogState {
    public static final int MAX_HELD_TOMBSTONES = 256;

    private final long version;
    private final CommitInfo lastCommit;
    private final boolean fromCheckpoint;
    private final OptionalLong overwritten;
    private final Protocol protocol;
    private final Metadata metadata;
    private final LiveFiles files;
    private final Map<String, Transaction> transactions;
    private final long removalCount;

    /** Oldest first, and null once they have been too many. */
    private final @Nullable List<Tombstone> removals;

    private final BytesWritten written;

    private record FileVersion(String id, @Nullable DeletionVector vector) {
        FileVersion(DataFile file) {
            this(file.id(), file.deletionVector());
        }
    }

    private LogState(Replay replay, Protocol protocol, Metadata metadata) {
        version = replay.version;
        lastCommit = replay.lastCommit;
        fromCheckpoint = replay.fromCheckpoint;
        overwritten = replay.overwritten;
        this.protocol = protocol;
        this.metadata = metadata;
        files = replay.files.settled();
        transactions = Collections.unmodifiableMap(replay.transactions);
        written = replay.written;
        removalCount = replay.removalCount;
        removals = removalCount > Math.min(MAX_HELD_TOMBSTONES, replay.removals.size()) ? null : replay.removals;
    }

    /** The state of a table that has no commit yet. */
    public static LogState beforeFirstCommit(Protocol protocol, Metadata metadata) {
        return new LogState(new Replay(null), protocol, metadata);
    }

    /** This state as it would be with another protocol and other metadata. */
    public LogState with(Protocol newProtocol, Metadata newMetadata) {
        return new LogState(new Replay(this), newProtocol, newMetadata);
    }

    public long version() {
        return version;
    }

    public Instant timestamp() {
        return lastCommit.timestamp();
    }

    /** Holds nothing but the time if the version was read from its checkpoint. */
    public CommitInfo lastCommit() {
        return lastCommit;
    }

    /** The first version since the last restore that was overwritten after another had been built on it. */
    public OptionalLong overwritten() {
        return overwritten;
    }

    public Protocol protocol() {
        return protocol;
    }

    public Metadata metadata() {
        return metadata;
    }

    /** The live files. */
    public List<DataFile> files() {
        return files.toList();
    }

    /** The live file with this {@link DataFile#id}. */
    public Optional<DataFile> file(String id) {
        return Optional.ofNullable(files.get(id));
    }

    /** How many removals the log names, a file's repeated ones included. */
    public long removalCount() {
        return removalCount;
    }

    public Map<String, Transaction> transactions() {
        return transactions;
    }

    /** Empty if they are too many to be held. */
    Optional<List<Tombstone>> tombstones() {
        return Optional.ofNullable(removals).map(held -> distinct(held, files.toList()));
    }

    /** By the commits that have been followed since the log was loaded. */
    public BytesWritten written() {
        return written;
    }

    /** About how many actions a checkpoint of this version would hold. */
    int actionCount() {
        return Ints.saturatedCast(files.size() + removalCount + transactions.size());
    }

    /** The actions that a checkpoint of this version holds. */
    LogEntry asCheckpoint(List<Tombstone> tombstones) {
        CommitInfo info = CommitInfo.absent(timestamp().toEpochMilli());
        List<DataFile> live = files.toList();
        return new LogEntry(
                version, info, protocol, metadata, transactions, live, unexpired(tombstones), List.of(), false);
    }

    private List<Tombstone> unexpired(List<Tombstone> tombstones) {
        long oldest = timestamp()
                .minus(metadata.settings().get(Settings.VACUUM_RETENTION))
                .toEpochMilli();
        return tombstones.stream()
                .filter(tombstone -> tombstone.deletionTime() >= oldest)
                .toList();
    }

    /** The latest removal of each file that has not been added again, oldest first. */
    private static List<Tombstone> distinct(List<Tombstone> removals, Collection<DataFile> live) {
        Set<FileVersion> seen = new HashSet<>();
        live.forEach(file -> seen.add(new FileVersion(file)));
        List<Tombstone> tombstones = new ArrayList<>();
        for (Tombstone tombstone : Lists.reverse(removals)) {
            if (seen.add(new FileVersion(tombstone.file()))) {
                tombstones.add(tombstone);
            }
        }
        return List.copyOf(Lists.reverse(tombstones));
    }

    /** Applies entries, in order, to a copy of a state. */
    static final class Replay {
        private final LiveFiles files;
        private final Map<String, Transaction> transactions = new TreeMap<>();
        private long version = -1;
        private CommitInfo lastCommit = CommitInfo.absent(0);
        private OptionalLong overwritten = OptionalLong.empty();
        private @Nullable Protocol protocol;
        private @Nullable Metadata metadata;
        private final List<Tombstone> removals = new ArrayList<>();
        private long removalCount;
        private BytesWritten written = BytesWritten.NONE;
        private final boolean following;
        private boolean fromCheckpoint;

        Replay(@Nullable LogState base) {
            following = base != null;
            fromCheckpoint = base != null && base.fromCheckpoint;
            files = base == null ? new LiveFiles() : base.files.copy();
            if (base != null) {
                written = base.written;
                transactions.putAll(base.transactions);
                version = base.version;
                lastCommit = base.lastCommit;
                overwritten = base.overwritten;
                protocol = base.protocol;
                metadata = base.metadata;
                removals.addAll(Objects.requireNonNullElse(base.removals, List.of()));
                removalCount = base.removalCount;
            }
        }

        void apply(LogEntry entry) {
            checkChain(entry.info());
            version = entry.version();
            lastCommit = entry.info();
            protocol = entry.protocol() == null ? protocol : entry.protocol();
            metadata = entry.metadata() == null ? metadata : entry.metadata();
            transactions.putAll(entry.transactionActions());
            fromCheckpoint = false;
            if (following) {
                written = written.plus(newBytes(entry), entry.dataChange());
            }
            entry.removed().forEach(tombstone -> removals.add(remove(tombstone)));
            removalCount += entry.removed().size();
            entry.added().forEach(files::put);
        }

        /** @param unreadTombstones those that were only counted, being too many to hold */
        void applyCheckpoint(LogEntry checkpoint, long unreadTombstones) {
            apply(checkpoint);
            removalCount += unreadTombstones;
            fromCheckpoint = true;
        }

        /** All of them, provided that the replay began with no state and passed over none. */
        List<Tombstone> tombstones() {
            return distinct(removals, files.toList());
        }

        /** @param rowCounter counts the rows of a file that has no statistics */
        LogState finish(ToLongFunction<DataFile> rowCounter) {
            if (protocol == null || metadata == null) {
                throw new AlluviumException("The table's log has no protocol or no schema up to version " + version
                        + ". Restore its _delta_log folder from a backup.");
            }
            files.replaceRecent(
                    file -> file.rows() == DataFile.UNKNOWN_ROWS ? file.withRows(rowCounter.applyAsLong(file)) : file);
            return new LogState(this, protocol, metadata);
        }

        private void checkChain(CommitInfo next) {
            if (next.isOwn() && next.operation().equals(CommitInfo.RESTORE)) {
                overwritten = OptionalLong.empty();
            } else if (overwritten.isEmpty()
                    && !fromCheckpoint
                    && !next.previousId().isEmpty()
                    && !next.previousId().equals(lastCommit.id())) {
                overwritten = OptionalLong.of(version);
            }
        }

        /** A file that only gains deleted rows is added again, but not written again. */
        private long newBytes(LogEntry entry) {
            return entry.added().stream()
                    .filter(file -> files.get(file.id()) == null)
                    .mapToLong(DataFile::size)
                    .sum();
        }

        /** Returns the tombstone with what the live file knew, less its bulky statistics. */
        private Tombstone remove(Tombstone tombstone) {
            DataFile live = files.get(tombstone.file().id());
            if (live == null
                    || !Objects.equals(live.deletionVector(), tombstone.file().deletionVector())) {
                return tombstone;
            }
            files.remove(live.id());
            return new Tombstone(live.withoutStatistics(), tombstone.deletionTime());
        }
    }
}
