package io.alluvium.internal.table.commit;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.TableSnapshot;
import java.util.List;
import java.util.Map;

/** An operation as it is to become a version. Its actions have the caller's notes too. */
record Plan(Operation operation, Actions actions, Map<String, String> settings) {
    static final Plan WITHDRAWN =
            new Plan(Annotate.NOTES, Actions.of(List.of(), List.of(), Notes.of("WITHDRAWN")), Map.of());

    ConflictRule rule() {
        return operation.rule();
    }

    boolean changesRows() {
        return rule().effect() != ConflictRule.Effect.MOVES;
    }

    /** Whether it needs no change after other writers have gone from one version to the other. */
    boolean survives(TableSnapshot planned, TableSnapshot latest) {
        return rule().afterLostRace() == ConflictRule.AfterLostRace.KEEPS_PLAN
                && planned.hasSameRules(latest)
                && actions.removed().stream().allMatch(latest::isLive);
    }

    static long liveRows(List<DataFile> files) {
        return files.stream().mapToLong(DataFile::liveRows).sum();
    }
}
