package io.alluvium.internal.table.commit;

import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes and ends one of a table's {@link Turns}. */
public final class Turn {
    private static final Logger LOG = LoggerFactory.getLogger(Turn.class);

    private Turn() {}

    /** Holds other writers back for work that took this long the last time. Call {@link #end} if it makes no commit. */
    public static void take(Table table, Duration work) {
        Annotate.NOTES.commit(
                table, attempt -> Notes.of("TAKE TURN").and(table.turns().taking(attempt.snapshot(), work)));
    }

    /** Lets the other writers go on, if they still wait for this one. */
    public static void end(Table table) {
        try {
            if (table.turns().isHeld()) {
                Annotate.NOTES.commit(
                        table, attempt -> Notes.of("END TURN").and(table.turns().ending(attempt.snapshot())));
            }
        } catch (RuntimeException | Error e) {
            LOG.info("Could not end the turn in {}, which will run out instead", table.location(), e);
        }
    }
}
