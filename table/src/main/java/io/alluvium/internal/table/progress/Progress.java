package io.alluvium.internal.table.progress;

import static com.google.common.collect.ImmutableSortedSet.toImmutableSortedSet;

import com.google.common.collect.Sets;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.TableSnapshot;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What one version of a table says of a pipeline: a position per input, the identity of each source, and the epoch of
 * the pipeline's newest copy. Positions and the epoch are {@code txn} actions, so they commit with the rows that they
 * describe and every engine's log checkpoints keep them.
 */
public record Progress(TableSnapshot snapshot, String pipeline) {
    public static final Pattern PIPELINE_NAME = Pattern.compile("[A-Za-z0-9_-][A-Za-z0-9._-]{0,99}");

    private static final String FORMAT = "1";
    private static final Pattern TRANSACTION = Pattern.compile("alluvium\\.v(\\d+):([^:]+):.*");
    private static final String POSITION = "offset:";
    private static final String IDENTITY = "source:";
    private static final String LEADER_EPOCH = "leader-epoch:";
    private static final String INPUTS = "inputs:";

    /** A {@code txn} cannot be removed, so this stands for none. */
    private static final long NONE = -1;

    /** The pipelines that have written to the table, those whose transactions have expired included. */
    public static SortedSet<String> pipelines(TableSnapshot snapshot) {
        return Stream.concat(
                        snapshot.transactions().keySet().stream(),
                        snapshot.properties().keySet().stream().filter(key -> key.contains(":" + IDENTITY)))
                .map(TRANSACTION::matcher)
                .filter(Matcher::matches)
                .map(id -> {
                    if (!id.group(1).equals(FORMAT)) {
                        throw new AlluviumException("The offsets in "
                                + snapshot.table().location() + " were written by a newer Alluvium. Upgrade.");
                    }
                    return id.group(2);
                })
                .collect(toImmutableSortedSet(Comparator.naturalOrder()));
    }

    /**
     * Makes {@code commit} put every pipeline back to where it was in {@code target}, unless {@code keepPositions}, and
     * fence their running copies either way.
     */
    public static void restore(Commit commit, TableSnapshot current, TableSnapshot target, boolean keepPositions) {
        for (String pipeline : pipelines(current)) {
            Progress now = new Progress(current, pipeline);
            now.fence(commit);
            if (!keepPositions) {
                now.putBack(commit, new Progress(target, pipeline));
            }
        }
    }

    /** Makes {@code commit} give {@code copy} the positions of every pipeline of {@code original}. */
    public static void copy(Commit commit, TableSnapshot copy, TableSnapshot original) {
        for (String pipeline : pipelines(original)) {
            new Progress(copy, pipeline).putBack(commit, new Progress(original, pipeline));
        }
    }

    /** The next position of every input that has one. */
    public SortedMap<String, Long> positions() {
        SortedMap<String, Long> positions = under(key(POSITION), snapshot.transactions());
        positions.values().removeIf(position -> position == NONE);
        return positions;
    }

    public OptionalLong position(String input) {
        return transaction(POSITION + input);
    }

    /** The position that a commit gave the input, if it gave one. */
    public OptionalLong positionSetBy(LogEntry entry, String input) {
        return present(entry.transactions().getOrDefault(key(POSITION + input), NONE));
    }

    public void setPosition(Commit commit, String input, long position) {
        setPosition(commit, input, position, Range.NO_LEADER_EPOCH);
    }

    public void setPosition(Commit commit, String input, long position, int leaderEpoch) {
        commit.transaction(key(POSITION + input), position);
        if (leaderEpoch != Range.NO_LEADER_EPOCH) {
            setLeaderEpoch(commit, input, position, leaderEpoch);
        } else if (transaction(LEADER_EPOCH + input).isPresent()) {
            commit.transaction(key(LEADER_EPOCH + input), NONE);
        }
    }

    /**
     * The {@link Range#leaderEpoch} at the input's position. It is stored with the low half of that position, since a
     * writer that knows no leader epochs moves the position and leaves the epoch behind.
     */
    public int leaderEpoch(String input) {
        OptionalLong position = position(input);
        OptionalLong stored = transaction(LEADER_EPOCH + input);
        return position.isPresent() && stored.isPresent() && (int) stored.getAsLong() == (int) position.getAsLong()
                ? (int) (stored.getAsLong() >>> Integer.SIZE)
                : Range.NO_LEADER_EPOCH;
    }

    public void setLeaderEpoch(Commit commit, String input, long position, int leaderEpoch) {
        commit.transaction(
                key(LEADER_EPOCH + input),
                ((long) leaderEpoch << Integer.SIZE) | Integer.toUnsignedLong((int) position));
    }

    public void clearPosition(Commit commit, String input) {
        setPosition(commit, input, NONE);
    }

    /** What tells a source from another of the same name, to which its positions do not apply. */
    public Optional<String> identity(String source) {
        return Optional.ofNullable(snapshot.properties().get(key(IDENTITY + source)));
    }

    public void setIdentity(Commit commit, String source, String identity) {
        commit.property(key(IDENTITY + source), identity);
    }

    /** The sources that have an identity. */
    public Set<String> sources() {
        return under(key(IDENTITY), snapshot.properties()).keySet();
    }

    /** How many of a source's inputs have had a position, or 0 if unknown. Unlike a position, it cannot expire. */
    public int inputCount(String source) {
        return Integer.parseInt(snapshot.properties().getOrDefault(key(INPUTS + source), "0"));
    }

    public void setInputCount(Commit commit, String source, int count) {
        commit.property(key(INPUTS + source), count == 0 ? "" : Integer.toString(count));
    }

    /** An epoch above the table's. It is also the time, so that it is above those that are not committed yet. */
    public long nextEpoch() {
        return Math.max(epoch() + 1, snapshot.table().clock().millis());
    }

    /** Ends a copy of the pipeline that has been superseded. */
    public void checkNotFenced(long ownEpoch) {
        if (epoch() > ownEpoch) {
            throw new AlluviumException("This copy of the pipeline '" + pipeline + "' is fenced, and stops: a newer"
                    + " copy, reset-offsets or restore has taken over its offsets in "
                    + snapshot.table().location()
                    + ". No row is lost or doubled. Start it again if it should run, under another --name if it"
                    + " should run beside the other.");
        }
    }

    /** Makes {@code commit} fence the copies of the pipeline that are older than the caller. */
    public void claim(Commit commit, long ownEpoch) {
        checkNotFenced(ownEpoch);
        if (epoch() < ownEpoch) {
            commit.transaction(key("epoch"), ownEpoch);
        }
    }

    /** Makes {@code commit} fence every copy of the pipeline that runs now. */
    public void fence(Commit commit) {
        claim(commit, nextEpoch());
    }

    /** Makes {@code commit} fence the pipeline, and leave it as if it had never run. */
    public void forget(Commit commit) {
        fence(commit);
        positions().keySet().forEach(input -> clearPosition(commit, input));
        for (String source : sources()) {
            setIdentity(commit, source, "");
            setInputCount(commit, source, 0);
        }
    }

    /** The name of a {@code txn} or property that belongs to this pipeline. */
    public String key(String item) {
        return "alluvium.v" + FORMAT + ":" + pipeline + ":" + item;
    }

    private long epoch() {
        return transaction("epoch").orElse(0);
    }

    private OptionalLong transaction(String item) {
        return present(snapshot.transactions().getOrDefault(key(item), NONE));
    }

    private static OptionalLong present(long version) {
        return version == NONE ? OptionalLong.empty() : OptionalLong.of(version);
    }

    private void putBack(Commit commit, Progress then) {
        for (String input : Sets.union(positions().keySet(), then.positions().keySet())) {
            setPosition(commit, input, then.position(input).orElse(NONE), then.leaderEpoch(input));
        }
        for (String source : Sets.union(sources(), then.sources())) {
            setIdentity(commit, source, then.identity(source).orElse(""));
            setInputCount(commit, source, then.inputCount(source));
        }
    }

    private static <V> SortedMap<String, V> under(String prefix, Map<String, V> all) {
        SortedMap<String, V> found = new TreeMap<>();
        all.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                found.put(key.substring(prefix.length()), value);
            }
        });
        return found;
    }
}
