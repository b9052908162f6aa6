package io.alluvium.internal.table.commit;

import io.alluvium.internal.table.Actions;

/** Adds rows without a look at the table's own, so no other writer's rows conflict with it. A primary key does. */
public record Append(NewRows rows) implements Operation {
    @Override
    public ConflictRule rule() {
        return ConflictRule.APPEND;
    }

    @Override
    public Holdings holdings() {
        return rows.holdings();
    }

    @Override
    public Actions plan(Attempt attempt) {
        if (!attempt.snapshot().primaryKey().isEmpty()) {
            throw attempt.snapshot().table().conflict("it got a primary key while the rows were being written");
        }
        return rows.fittedTo(attempt).appendTo(attempt.snapshot());
    }
}
