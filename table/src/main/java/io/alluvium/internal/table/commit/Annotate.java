package io.alluvium.internal.table.commit;

import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.TableSnapshot;
import java.util.List;

/** Commits notes alone, such as offsets. Only the caller's own conditions can conflict. */
public enum Annotate implements Operation {
    NOTES,
    /** Makes a version even without notes, if transactions are due for renewal. */
    RENEWAL;

    /** Keeps our transactions from expiring while there is nothing else to commit. It costs nothing unless it is due. */
    public static void renewTransactions(TableSnapshot latest) {
        long now = latest.table().clock().millis();
        if (latest.transactionsExpire()
                && !NextEntry.dueForRenewal(latest.state(), now).isEmpty()) {
            RENEWAL.commit(latest.table(), attempt -> Notes.of("RENEW TRANSACTIONS"));
        }
    }

    @Override
    public ConflictRule rule() {
        return ConflictRule.NO_ROWS;
    }

    @Override
    public Actions plan(Attempt attempt) {
        return Actions.of(List.of(), List.of(), Notes.NONE);
    }
}
