package io.alluvium.internal.table.changes;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Delete;
import io.alluvium.internal.table.commit.Purge;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.util.List;

/** Deletes the rows that match a predicate. */
public final class RowDeletion {
    public static final String TRANSACTION = Delete.TRANSACTION;

    private final MatchingRows rows;

    public record FileMatch(DataFile file, long matchingRows, long hiddenRows) {}

    public RowDeletion(RowFilter filter) {
        rows = new MatchingRows(filter);
    }

    public List<FileMatch> find(TableSnapshot snapshot) {
        return rows.find(snapshot).stream()
                .map(m -> new FileMatch(m.file(), m.matchingRows(), m.hiddenRows()))
                .toList();
    }

    public long run(Table table, boolean leavesTrace) {
        return (leavesTrace ? Delete.of(rows, DeadLetters::mayHoldKeys) : Delete.erasing(rows))
                .commit(table)
                .deletedRows();
    }

    public int purge(Table table) {
        return new Purge(rows).commitAll(table);
    }

    public void mark(RowChanges changes) {
        rows.delete(changes);
    }
}
