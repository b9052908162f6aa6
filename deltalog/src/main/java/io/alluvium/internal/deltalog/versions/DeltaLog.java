package io.alluvium.internal.deltalog.versions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.google.common.base.Strings;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.Storage;
import io.alluvium.internal.storage.StoredFile;
import io.alluvium.internal.storage.TableLocation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table's {@code _delta_log} folder. It holds the latest state, and follows the log from there without listing
 * it. That relies on log clean-up deleting the oldest commits first: while the held version's own file is unchanged,
 * an absent successor has never existed.
 */
public final class DeltaLog {
    public static final String FOLDER = "_delta_log";

    private static final Logger LOG = LoggerFactory.getLogger(DeltaLog.class);

    private final TableLocation location;
    private final Storage storage;
    private final Checkpoints checkpoints;
    private final OwnCommits own;
    private @Nullable LogState held;
    private @Nullable StoredFile heldCommit;

    public DeltaLog(TableLocation location, Storage storage, Clock clock) {
        this.location = location;
        this.storage = storage;
        checkpoints = new Checkpoints(storage);
        own = new OwnCommits(this, storage, clock);
    }

    public static String commitPath(long version) {
        return path(version, ".json");
    }

    static String path(long version, String ending) {
        return FOLDER + "/" + digits(version) + ending;
    }

    private static String digits(long version) {
        return Strings.padStart(Long.toString(version), 20, '0');
    }

    public LogListing list() throws IOException {
        return LogListing.of(storage.list(FOLDER));
    }

    /** Empty if there is no table. */
    public synchronized Optional<LogState> latest() throws IOException {
        if (held == null || !follow(held) || own.checkSettled()) {
            reload();
        }
        return Optional.ofNullable(held);
    }

    /**
     * The first commit of this writer that another engine has overwritten. Each is reported once.
     *
     * @param lookAgain at every recent commit; otherwise this says what following the log has shown
     */
    public synchronized OptionalLong takeOverwritten(boolean lookAgain) throws IOException {
        if (lookAgain && own.checkFrom(0)) {
            held = null;
        }
        return own.takeLost();
    }

    /** The first version, from {@code least} on, from which every later one can still be replayed. */
    public long oldestVersionFrom(long least) throws IOException {
        LogListing end = listFrom(Math.max(0, least - Checkpoints.LONGEST_DEFAULT_INTERVAL));
        boolean enough = end.checkpoints().floorKey(least) != null && end.oldestVersion() <= least;
        return enough ? least : Math.max(least, list().oldestVersion());
    }

    public LogState at(long version) throws IOException {
        LogListing listing = list();
        if (version < listing.oldestVersion() || version > listing.latestVersion()) {
            throw new AlluviumException("The table " + location + " has no version " + version + ". Its log holds "
                    + listing.oldestVersion() + " to " + listing.latestVersion() + ".");
        }
        return load(listing, version);
    }

    /** The state after the commit that follows {@code state}. */
    public LogState next(LogState state, LogEntry entry) {
        LogState.Replay replay = new LogState.Replay(state);
        replay.apply(entry);
        return replay.finish(this::countRows);
    }

    /** Empty if that commit has not been made, or has been cleaned up. */
    public Optional<LogEntry> read(long version) throws IOException {
        Optional<StoredFile> file = storage.stat(commitPath(version));
        try {
            return file.isEmpty() ? Optional.empty() : Optional.of(read(version, file.get()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Returns false if the version is taken. */
    public boolean create(LogEntry entry) throws IOException {
        return storage.createIfAbsent(commitPath(entry.version()), entry.toBytes());
    }

    /**
     * Reads back the version that {@code entry} has claimed, and goes on from there if it is that entry.
     *
     * @return whether it is; empty if the version is free
     */
    public Optional<Boolean> holds(LogEntry entry) throws IOException {
        Optional<StoredFile> file = storage.stat(commitPath(entry.version()));
        if (file.isEmpty()) {
            return Optional.empty();
        }
        LogEntry found = read(entry.version(), file.get());
        boolean same = found.info().id().equals(entry.info().id());
        if (same) {
            adopt(found, file.get());
        }
        return Optional.of(same);
    }

    public void checkpoint(LogState state) throws IOException {
        checkpoints.write(state, tombstones(state));
    }

    /** The latest removal of each file that is not live in a committed state, oldest first. It may read the log. */
    public List<Tombstone> tombstones(LogState state) throws IOException {
        Optional<List<Tombstone>> few = state.tombstones();
        if (few.isPresent()) {
            return few.get();
        }
        long version = state.version();
        try {
            return replay(listFrom(Math.min(version, checkpoints.readPointer())), version, true)
                    .tombstones();
        } catch (AlluviumException e) {
            LOG.debug("The end of the log of {} does not suffice for version {}", location, version, e);
            return replay(list(), version, true).tombstones();
        }
    }

    /** Whether a listed checkpoint can be read, as it must before the commits that it covers are deleted. */
    public boolean isSoundCheckpoint(LogListing listing, long version) throws IOException {
        try {
            checkpoints.replay(
                    version,
                    0,
                    listing.checkpoints().getOrDefault(version, List.of()),
                    true,
                    new LogState.Replay(null));
            return true;
        } catch (AlluviumException e) {
            return false;
        }
    }

    public void checkpointIfDue(LogState state) throws IOException {
        if (checkpoints.isDue(state) && isIntact()) {
            checkpoint(state);
        }
    }

    /** A checkpoint of a commit that has been overwritten would hide the one that took its place. */
    private synchronized boolean isIntact() throws IOException {
        if (own.checkFrom(checkpoints.latestKnown() + 1)) {
            held = null;
            return false;
        }
        return true;
    }

    private synchronized void adopt(LogEntry entry, StoredFile file) {
        own.watch(entry, file);
        if (held != null
                && held.version() == entry.version() - 1
                && held.lastCommit().id().equals(entry.info().previousId())) {
            held = next(held, entry);
            heldCommit = file;
        }
    }

    private void reload() throws IOException {
        LogState before = held;
        heldCommit = null;
        checkpoints.reset();
        if (!holdFromCheckpoint(checkpoints.readPointer())) {
            hold(list());
        }
        if (before != null) {
            if (held == null || !held.metadata().id().equals(before.metadata().id())) {
                own.forget();
            }
            own.checkFrom(0);
        }
    }

    /** Lists only the end of the log, which may be long. Returns false if that is not enough. */
    private boolean holdFromCheckpoint(long version) throws IOException {
        if (version <= 0) {
            return false;
        }
        LogListing end = listFrom(version);
        if (end.checkpoints().isEmpty()) {
            return false;
        }
        try {
            hold(end);
            return true;
        } catch (AlluviumException e) {
            LOG.debug("The log of {} cannot be read from version {} on", location, version, e);
            return false;
        }
    }

    private LogListing listFrom(long version) throws IOException {
        return LogListing.of(storage.listAfter(FOLDER, digits(version)));
    }

    private void hold(LogListing listing) throws IOException {
        long version = listing.latestVersion();
        held = version < 0 ? null : load(listing, version);
        heldCommit = listing.commits().get(version);
    }

    /** Returns false if the held state is no longer part of this log. */
    private boolean follow(LogState state) throws IOException {
        Optional<StoredFile> next = storage.stat(commitPath(state.version() + 1));
        if (heldCommit == null || !storage.stat(heldCommit.path()).equals(Optional.of(heldCommit))) {
            return false;
        }
        if (next.isPresent()) {
            LogState.Replay replay = new LogState.Replay(state);
            StoredFile last = next.get();
            for (long version = state.version() + 1; next.isPresent(); next = storage.stat(commitPath(++version))) {
                last = next.get();
                replay.apply(read(version, last));
            }
            held = replay.finish(this::countRows);
            heldCommit = last;
            // The commit that differs from what its successor was built on may be the one that was held.
            return held.overwritten().isEmpty() || state.overwritten().isPresent();
        }
        return true;
    }

    private LogState load(LogListing listing, long version) throws IOException {
        return replay(listing, version, false).finish(this::countRows);
    }

    private LogState.Replay replay(LogListing listing, long version, boolean allTombstones) throws IOException {
        LogState.Replay replay = new LogState.Replay(null);
        for (long next = applyCheckpoint(listing, version, allTombstones, replay) + 1; next <= version; next++) {
            StoredFile commit = listing.commits().get(next);
            // A listing can miss a file that is created while it is under way.
            replay.apply(commit != null ? read(next, commit) : readUnlisted(next));
        }
        return replay;
    }

    /** Returns the checkpoint's version, or -1. A damaged one is passed over if the commits before it remain. */
    private long applyCheckpoint(LogListing listing, long version, boolean allTombstones, LogState.Replay replay)
            throws IOException {
        for (Map.Entry<Long, List<StoredFile>> checkpoint :
                listing.checkpoints().headMap(version, true).descendingMap().entrySet()) {
            long at = checkpoint.getKey();
            StoredFile commit =
                    listing.commits().getOrDefault(at, checkpoint.getValue().get(0));
            try {
                checkpoints.replay(at, commit.modificationTime(), checkpoint.getValue(), allTombstones, replay);
                return at;
            } catch (AlluviumException e) {
                if (!listing.commits().containsKey(at - 1)) {
                    throw e;
                }
                LOG.warn("Passing over the checkpoint of version {} of {}: {}", at, location, e.getMessage());
            }
        }
        return -1;
    }

    private LogEntry readUnlisted(long version) throws IOException {
        return read(version)
                .orElseThrow(() -> new AlluviumException("The log of " + location + " lacks " + commitPath(version)
                        + ", and no checkpoint covers it (those of the v2Checkpoint feature are not supported)."
                        + " Restore the file from a backup."));
    }

    private LogEntry read(long version, StoredFile file) throws IOException {
        byte[] content = storage.read(file.path());
        try (MappingIterator<JsonNode> actions =
                Json.MAPPER.readerFor(JsonNode.class).readValues(content)) {
            if (!actions.hasNextValue()) {
                throw new IOException("it is empty");
            }
            LogEntry.Parser entry = new LogEntry.Parser();
            while (actions.hasNextValue()) {
                entry.add(actions.nextValue());
            }
            return entry.finish(version, file.modificationTime());
        } catch (IOException | IllegalArgumentException e) {
            throw new AlluviumException(
                    "The log entry " + location + "/" + file.path() + " is damaged. Restore it from a backup. ("
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse("") + ")",
                    e);
        }
    }

    private long countRows(DataFile file) {
        try (RowgroupFileReader reader = RowgroupFileReader.open(storage.open(file.storagePath()))) {
            return reader.rows();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot count the rows of " + location + "/" + file.id() + ", which has no statistics: " + e, e);
        }
    }
}
