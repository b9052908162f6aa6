package io.alluvium.internal.table.changes;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.keys.KeyDictionary;
import io.alluvium.internal.table.keys.KeyEncoder;
import io.alluvium.internal.table.read.TableReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntBiFunction;
import org.roaringbitmap.RoaringBitmap;

/** The keys of the rows that a purge erases. Their older versions go too, though the predicate may not match those. */
final class ErasedKeys {
    /** Past this it reads no more of them, and takes every hidden row for an older version. */
    private static final int MAX_KEYS = 1 << 20;

    private final KeyDictionary keys = new KeyDictionary();
    private final KeyEncoder encoder = new KeyEncoder();
    private final Set<String> included = new HashSet<>();
    private final Map<DataFile, RoaringBitmap> found = new HashMap<>();
    private long rows;

    /** Takes in the keys at these positions, once for each file. */
    void include(TableSnapshot snapshot, DataFile file, RoaringBitmap positions) {
        if (snapshot.primaryKey().isEmpty() || positions.isEmpty() || !included.add(file.id())) {
            return;
        }
        found.clear();
        rows += positions.getLongCardinality();
        if (rows <= MAX_KEYS) {
            search(snapshot, file, positions, keys::add);
        }
    }

    /** The rows behind the file's deletion vector that have one of the keys. */
    RoaringBitmap hiddenIn(TableSnapshot snapshot, DataFile file) {
        if (rows == 0 || file.deletedRows() == 0) {
            return new RoaringBitmap();
        }
        RoaringBitmap hidden = snapshot.table().deleteBitmaps().read(file);
        return rows > MAX_KEYS
                ? hidden
                : found.computeIfAbsent(file, absent -> search(snapshot, file, hidden, keys::find));
    }

    /** Those of the positions for whose key the look-up gives an id. */
    @CanIgnoreReturnValue
    private RoaringBitmap search(
            TableSnapshot snapshot,
            DataFile file,
            RoaringBitmap positions,
            ToIntBiFunction<BytesVector, Integer> lookup) {
        RoaringBitmap hits = new RoaringBitmap();
        StructType key = snapshot.primaryKey().columnsIn(snapshot.schema());
        try (TableReader reader = TableReader.open(snapshot, file, key, positions)) {
            for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
                BytesVector encoded = encoder.encode(key, batch);
                for (int row = 0; row < batch.size(); row++) {
                    if (lookup.applyAsInt(encoded, row) >= 0) {
                        hits.add(reader.position(row));
                    }
                }
            }
        }
        return hits;
    }
}
