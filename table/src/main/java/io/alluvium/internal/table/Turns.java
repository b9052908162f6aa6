package io.alluvium.internal.table;

import com.google.common.collect.Comparators;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets slow work through on a busy table. Work that takes longer than a stream's commit interval, and that each of the
 * stream's commits spoils, would never be committed. So its writer takes a turn: a {@code txn} whose version is the
 * time until which other writers hold their commits back. Its next commit ends the turn.
 *
 * <p>This is a courtesy and no lock. A writer that ignores a turn, or misjudges the time, only costs an attempt.
 */
public final class Turns {
    /** Well below the time after which Flink gives up on the checkpoint of a job that waits. */
    public static final Duration LONGEST = Duration.ofMinutes(5);

    private static final Logger LOG = LoggerFactory.getLogger(Turns.class);
    private static final String TRANSACTION = "alluvium.turn.v1";
    private static final long NONE = 0;
    private static final Duration MARGIN = Duration.ofSeconds(2);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Table table;
    private volatile long own = NONE;
    private volatile long outwaited = NONE;

    Turns(Table table) {
        this.table = table;
    }

    /** Whether some writer has asked the others to hold their commits back just now. */
    public static boolean isTaken(TableSnapshot snapshot) {
        return until(snapshot) > snapshot.table().clock().millis();
    }

    /** Holds other writers back for work that took this long the last time. */
    public Notes taking(TableSnapshot snapshot, Duration work) {
        Duration length = Comparators.min(work.multipliedBy(2).plus(MARGIN), LONGEST);
        LOG.info("Other writers of {} keep coming first, and are asked to wait up to {}", table.location(), length);
        own = Math.max(table.clock().millis() + length.toMillis(), until(snapshot) + 1);
        return Notes.NONE.transaction(TRANSACTION, own);
    }

    /** Ends this writer's turn, if it has one. */
    public Notes ending(TableSnapshot snapshot) {
        return isOwn(snapshot) ? Notes.NONE.transaction(TRANSACTION, NONE) : Notes.NONE;
    }

    /** Whether the other writers still wait for this one. */
    public boolean isHeld() {
        return own != NONE && isOwn(table.snapshot());
    }

    /** The latest version, as soon as it is no other writer's turn. */
    public TableSnapshot await(Supplier<TableSnapshot> latest) {
        TableSnapshot snapshot = latest.get();
        while (until(snapshot) != NONE && until(snapshot) != outwaited && !isOwn(snapshot)) {
            long turn = until(snapshot);
            Duration left =
                    Comparators.min(Duration.ofMillis(turn - table.clock().millis()), LONGEST);
            if (!left.isNegative()) {
                LOG.info("Waiting up to {} for another writer of {}, whose turn it is", left, table.location());
            }
            long deadline = System.nanoTime() + left.toNanos();
            while (until(snapshot) == turn && System.nanoTime() - deadline < 0) {
                pause();
                snapshot = latest.get();
            }
            outwaited = turn;
        }
        return snapshot;
    }

    private void pause() {
        try {
            Thread.sleep(POLL.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw table.failure(new InterruptedIOException("stopped while it was another writer's turn"));
        }
    }

    private boolean isOwn(TableSnapshot snapshot) {
        return own != NONE && until(snapshot) == own;
    }

    private static long until(TableSnapshot snapshot) {
        return snapshot.transactions().getOrDefault(TRANSACTION, NONE);
    }
}
