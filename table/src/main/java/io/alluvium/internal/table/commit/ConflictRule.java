package io.alluvium.internal.table.commit;

/** How an operation stands to the commits of other writers. No part has a default. */
public record ConflictRule(Effect effect, AfterLostRace afterLostRace, OldFiles oldFiles) {
    /** What it does to rows. The log tells that to other engines, which judge their own conflicts by it. */
    public enum Effect {
        /** It touches no row. */
        NONE,
        /** As {@link #NONE}, and yet it makes a version if transactions are due for renewal. */
        RENEWS,
        /** What it adds does not depend on the table's rows. */
        APPENDS,
        /** Its rows take the place of those with their keys. */
        UPSERTS,
        /** It looks through the table for what to delete or to put back, even if it finds nothing. */
        CHANGES,
        /** Rows only move between files, and it is refused unless their number stays the same. */
        MOVES
    }

    public enum AfterLostRace {
        /** It counts as having come after the winners, so it has to see what they did. */
        PLANS_AGAIN,
        /**
         * It counts as having come before the winners, while the files that it removes and the table's metadata are
         * unchanged. Otherwise work that takes longer than a stream's commit interval would be planned for ever.
         */
        KEEPS_PLAN
    }

    /** What becomes of an added file that was begun before the {@link Table#VACUUM_HORIZON}. */
    public enum OldFiles {
        CONFLICT,
        /** Vacuum has other grounds to leave it alone. */
        SPARED
    }
}
