package io.alluvium.internal.sink;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.rows.StagedRows;
import java.util.BitSet;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Rows that are fit for their table, and the messages that gave none. The vectors are their maker's, and are valid
 * until it makes more.
 *
 * @param truncate whether the table is emptied ahead of these rows
 * @param deletes the rows that delete their key
 * @param constraints the CHECK constraints that the rows passed
 */
public record DecodedRows(
        boolean truncate,
        StructVector rows,
        BitSet deletes,
        StructVector deadLetters,
        Tally tally,
        Map<String, String> constraints) {
    public static DecodedRows of(StagedRows staged, boolean truncate, StructVector deadLetters, Tally tally) {
        return new DecodedRows(
                truncate,
                staged.rows(),
                staged.deletes(),
                deadLetters,
                tally,
                staged.table().constraints());
    }

    public DecodedRows without(BitSet dropped) {
        if (dropped.isEmpty()) {
            return this;
        }
        int[] selection =
                IntStream.range(0, rows.size()).filter(row -> !dropped.get(row)).toArray();
        StructVector kept = new StructVector(rows.schema());
        kept.appendSelected(rows, selection, 0, selection.length);
        BitSet keptDeletes = new BitSet();
        for (int row = 0; row < selection.length && !deletes.isEmpty(); row++) {
            keptDeletes.set(row, deletes.get(selection[row]));
        }
        return new DecodedRows(truncate, kept, keptDeletes, deadLetters, tally.withRows(kept.size()), constraints);
    }
}
