package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.keys.KeyDictionary;
import io.alluvium.internal.table.keys.KeyEncoder;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Changes in arrival order, folded to at most one delete and one later upsert per key. Applying those two gives the
 * same row as applying every change would, whatever the table held, so results do not depend on where commits fall.
 */
final class ChangeBuffer {
    private static final int NONE = -1;

    private final KeyColumns columns;
    private final KeyDictionary keys = new KeyDictionary();
    private final KeyEncoder encoder = new KeyEncoder();
    private final BytesVector sequences = (BytesVector) Vector.of(BINARY);
    private StructVector rows;
    private int[] upsertOfKey = new int[0];
    private int[] deleteOfKey = new int[0];
    private int upserts;

    ChangeBuffer(StructType schema, KeyColumns columns) {
        this.columns = columns;
        rows = new StructVector(schema);
    }

    KeyColumns columns() {
        return columns;
    }

    StructVector rows() {
        return rows;
    }

    /** How many keys end with a row. */
    int upsertCount() {
        return upserts;
    }

    long retainedBytes() {
        return rows.retainedBytes()
                + keys.retainedBytes()
                + sequences.retainedBytes()
                + 2L * Integer.BYTES * upsertOfKey.length;
    }

    /** Takes on a grown schema in which the key and sequence columns are unchanged. */
    void evolve(StructType schema) {
        rows = Conform.to(schema, rows);
    }

    /** @param deletes the rows of the batch that delete their key */
    void append(StructVector batch, BitSet deletes) {
        int first = rows.size();
        rows.appendRange(batch, 0, batch.size());
        columns.appendSequences(batch, sequences);
        BytesVector encoded = encoder.encode(columns.key(), batch);
        reserve(keys.size() + batch.size());
        for (int row = 0; row < batch.size(); row++) {
            int key = keys.add(encoded, row);
            if (deletes.get(row)) {
                delete(key, first + row);
            } else {
                upsert(key, first + row);
            }
        }
    }

    /** The rows that win, in the order in which their keys first came. */
    int[] upserts() {
        return Arrays.stream(upsertOfKey).filter(row -> row != NONE).toArray();
    }

    int[] deletes() {
        return Arrays.stream(deleteOfKey).filter(row -> row != NONE).toArray();
    }

    private void upsert(int key, int row) {
        int pending = upsertOfKey[key];
        if (pending == NONE || isAtLeast(row, pending)) {
            upserts += pending == NONE ? 1 : 0;
            upsertOfKey[key] = row;
        }
        if (columns.sequence() == null) {
            deleteOfKey[key] = NONE;
        }
    }

    private void delete(int key, int row) {
        int pending = upsertOfKey[key];
        if (pending != NONE) {
            if (!isUnconditional(row) && !isAtLeast(row, pending)) {
                return;
            }
            upsertOfKey[key] = NONE;
            upserts--;
        }
        int earlier = deleteOfKey[key];
        if (earlier == NONE || isUnconditional(row) || (!isUnconditional(earlier) && isAtLeast(row, earlier))) {
            deleteOfKey[key] = row;
        }
    }

    /** A delete without a sequence value, such as a tombstone, deletes whatever is there. */
    private boolean isUnconditional(int row) {
        return columns.sequence() == null || KeyEncoder.isNull(sequences, row);
    }

    private boolean isAtLeast(int row, int other) {
        return columns.isAtLeast(sequences, row, sequences, other);
    }

    private void reserve(int count) {
        int length = upsertOfKey.length;
        if (count > length) {
            upsertOfKey = Arrays.copyOf(upsertOfKey, Math.max(count, length + length / 2));
            deleteOfKey = Arrays.copyOf(deleteOfKey, upsertOfKey.length);
            Arrays.fill(upsertOfKey, length, upsertOfKey.length, NONE);
            Arrays.fill(deleteOfKey, length, deleteOfKey.length, NONE);
        }
    }
}
