package io.alluvium.internal.table.testing;

import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.commit.Attempt;
import io.alluvium.internal.table.commit.ConflictRule;
import io.alluvium.internal.table.commit.Operation;
import java.util.function.Function;

/** An operation that commits whatever a test plans, to make the versions that only another engine would. */
public record Arbitrary(Function<Attempt, Actions> planner) implements Operation {
    @Override
    public ConflictRule rule() {
        return ConflictRule.APPEND;
    }

    @Override
    public Actions plan(Attempt attempt) {
        return planner.apply(attempt);
    }
}
