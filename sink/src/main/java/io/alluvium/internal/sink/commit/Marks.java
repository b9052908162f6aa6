package io.alluvium.internal.sink.commit;

import static java.util.Comparator.comparingLong;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Phrase;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.TableSnapshot;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What a table says of the commits of one lineage: a sink in one job, and in every job restored from that one's state.
 *
 * <p>A {@code txn} cannot be removed, and any number of jobs may come and go. So lineages share a fixed number of
 * slots, and a new one takes the slot that has been idle longest. The marks of a lineage that has lost its slot are
 * still in the log entries that made them.
 */
record Marks(TableSnapshot snapshot, long lineage) {
    static final int SLOTS = 32;
    static final Phrase DROP_STATE = Phrase.of(
            "To go on without that state, give the sink another %s and allow non-restored state.", Option.UID);

    private static final String PREFIX = "alluvium.sink.v1:";
    private static final Pattern NEWER = Pattern.compile("alluvium\\.sink\\.v(?!1:)\\d+:.*");
    private static final List<Slot> ALL =
            IntStream.range(0, SLOTS).mapToObj(Slot::new).toList();

    /**
     * Names the last committable of a commit.
     *
     * @param attempt random for each start of a committer, since sequence numbers repeat after a restore
     */
    record Mark(long attempt, long sequence) {
        /** The sequence number of a commit at the end of input that no checkpoint covers. */
        static final long END = Long.MAX_VALUE;
    }

    Marks {
        if (snapshot.transactions().keySet().stream().anyMatch(NEWER.asMatchPredicate())) {
            throw new AlluviumException(Problem.of(
                            "The Flink sink of a newer Alluvium has written to %s.",
                            snapshot.table().location())
                    .remedy("Upgrade."));
        }
    }

    /** The lineage's last mark, if that was made after this version. */
    Optional<Mark> lastAfter(long version) {
        Optional<Slot> own = ownSlot(snapshot.transactions());
        if (own.isPresent()) {
            return own.filter(slot -> versionOf(slot) > version).map(slot -> slot.mark(snapshot.transactions()));
        }
        // A slot is lost only when all others are newer, so no mark of ours comes after the idlest. But another
        // engine's log checkpoint drops any slot that has expired.
        long newest = snapshot.transactionsExpire() ? snapshot.version() : versionOf(idlestSlot()) - 1;
        for (long earlier = newest; earlier > version; earlier--) {
            Optional<Mark> mark = madeBy(earlier);
            if (mark.isPresent()) {
                return mark;
            }
        }
        return Optional.empty();
    }

    /** The version of the lineage's last commit, while it has a slot. */
    Optional<Long> lastVersion() {
        return ownSlot(snapshot.transactions()).map(this::versionOf);
    }

    /** Whether the mark that the lineage made in this version is gone, and its commit with it. */
    boolean isOverwritten(long version) {
        return lastVersion()
                .map(last -> last < version)
                .or(() -> snapshot.table()
                        .entry(version)
                        .map(entry -> ownSlot(entry.transactions()).isEmpty()))
                .orElse(false);
    }

    /** How far the attempt's committables were committed after this version, looking no further than {@code goal}. */
    long reached(Mark goal, long version) {
        long reached = 0;
        for (long later = version + 1; later <= snapshot.version() && reached < goal.sequence(); later++) {
            reached = madeBy(later)
                    .filter(mark -> mark.attempt() == goal.attempt())
                    .map(Mark::sequence)
                    .orElse(reached);
        }
        return reached;
    }

    /** The commit must be planned anew if another takes the next version. */
    Notes set(Mark mark) {
        Slot slot = ownSlot(snapshot.transactions()).orElseGet(this::idlestSlot);
        return Notes.NONE
                .transaction(slot.key("lineage"), lineage)
                .transaction(slot.key("attempt"), mark.attempt())
                .transaction(slot.key("sequence"), mark.sequence())
                .transaction(slot.key("version"), snapshot.version() + 1);
    }

    private Optional<Mark> madeBy(long version) {
        Map<String, Long> transactions = snapshot.table()
                .entry(version)
                .orElseThrow(() -> new AlluviumException(Problem.of(
                                "Cannot tell what this sink has committed to %s since its state was saved: the log no longer"
                                        + " holds version %d.",
                                snapshot.table().location(), version)
                        .remedy(DROP_STATE)))
                .transactions();
        return ownSlot(transactions).map(slot -> slot.mark(transactions));
    }

    private Optional<Slot> ownSlot(Map<String, Long> transactions) {
        return ALL.stream()
                .filter(slot -> slot.get(transactions, "lineage") == lineage)
                .findFirst();
    }

    private Slot idlestSlot() {
        return Collections.min(ALL, comparingLong(this::versionOf));
    }

    private long versionOf(Slot slot) {
        return slot.get(snapshot.transactions(), "version");
    }

    private record Slot(int number) {
        String key(String item) {
            return PREFIX + number + ":" + item;
        }

        /** -1 while the slot has never been used. */
        long get(Map<String, Long> transactions, String item) {
            return transactions.getOrDefault(key(item), -1L);
        }

        Mark mark(Map<String, Long> transactions) {
            return new Mark(get(transactions, "attempt"), get(transactions, "sequence"));
        }
    }
}
