package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.keys.KeyDictionary;
import io.alluvium.internal.table.keys.KeyEncoder;

/** An index for keys of any type. A key can be stored several times, as in a packed file that has its old rows. */
final class HashIndex implements KeyIndex {
    private final StructType columns;
    private final KeyDictionary dictionary = new KeyDictionary();
    private final IntVector lastPositionOfKey = (IntVector) Vector.of(INTEGER);

    /** For each position, the one before it with the same key, or -1. */
    private final IntVector earlierPosition = (IntVector) Vector.of(INTEGER);

    HashIndex(StructType columns) {
        this.columns = columns;
    }

    @Override
    public void append(StructVector rows) {
        BytesVector keys = new KeyEncoder().encode(columns, rows);
        for (int row = 0; row < rows.size(); row++) {
            int key = dictionary.add(keys, row);
            if (key == lastPositionOfKey.size()) {
                lastPositionOfKey.append(-1);
            }
            earlierPosition.append(lastPositionOfKey.get(key));
            lastPositionOfKey.values()[key] = earlierPosition.size() - 1;
        }
    }

    @Override
    public boolean finish() {
        return true;
    }

    /** Looks up the smaller side in the larger. */
    @Override
    public void find(ChangedKeys keys, Matches matches) {
        KeyDictionary changed = keys.dictionary();
        if (changed.size() <= dictionary.size()) {
            for (int key = 0; key < changed.size(); key++) {
                match(key, dictionary.find(changed.keys(), key), matches);
            }
        } else {
            for (int stored = 0; stored < dictionary.size(); stored++) {
                match(changed.find(dictionary.keys(), stored), stored, matches);
            }
        }
    }

    @Override
    public long retainedBytes() {
        return dictionary.retainedBytes() + lastPositionOfKey.retainedBytes() + earlierPosition.retainedBytes();
    }

    private void match(int changed, int stored, Matches matches) {
        if (changed >= 0 && stored >= 0) {
            for (int position = lastPositionOfKey.get(stored);
                    position >= 0;
                    position = earlierPosition.get(position)) {
                matches.add(changed, position);
            }
        }
    }
}
