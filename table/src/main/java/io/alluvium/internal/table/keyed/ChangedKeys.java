package io.alluvium.internal.table.keyed;

import static com.google.common.base.Preconditions.checkState;
import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;

import com.google.common.base.Suppliers;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.keys.KeyDictionary;
import io.alluvium.internal.table.keys.KeyEncoder;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.predicate.Pruner;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The distinct keys of some files of a batch, numbered by their place in those files. Read-only once loaded. */
final class ChangedKeys {
    private final KeyDictionary dictionary = new KeyDictionary();
    private final BytesVector sequences = (BytesVector) Vector.of(BINARY);
    private final int[] firstKeyOfFile;
    private final KeyRanges ranges;
    private final Supplier<Optional<Pruner>> pruner;
    private final Supplier<SortedNumbers> sorted = Suppliers.memoize(this::sort);

    /** The values of a key that is a number in ascending order, and the number of each. */
    record SortedNumbers(long[] values, int[] keys) {}

    ChangedKeys(TableSnapshot snapshot, KeyColumns columns, List<DataFile> files) {
        firstKeyOfFile = new int[files.size()];
        ranges = new KeyRanges(columns.key());
        FewKeys few = new FewKeys(columns.key());
        pruner = Suppliers.memoize(few::pruner);
        KeyEncoder encoder = new KeyEncoder();
        Field sequence = columns.sequence();
        for (int index = 0; index < files.size(); index++) {
            firstKeyOfFile[index] = dictionary.size();
            try (TableReader reader =
                    TableReader.open(snapshot, FileSlice.of(files.get(index)), columns.withSequence())) {
                for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                    add(encoder.encode(columns.keyOf(rows), rows.size()));
                    ranges.include(columns.keyOf(rows));
                    few.include(columns.keyOf(rows));
                    if (sequence != null) {
                        sequences.appendRange(
                                encoder.encode(List.of(KeyColumns.column(rows, sequence)), rows.size()),
                                0,
                                rows.size());
                    }
                }
            }
        }
    }

    KeyDictionary dictionary() {
        return dictionary;
    }

    /** Each key's encoded sequence value, if the table has those. */
    BytesVector sequences() {
        return sequences;
    }

    KeyRanges ranges() {
        return ranges;
    }

    /** Empty if the keys are too many to rule out rowgroups. */
    Optional<Pruner> pruner() {
        return pruner.get();
    }

    SortedNumbers sortedNumbers() {
        return sorted.get();
    }

    int fileOf(int key) {
        int found = Arrays.binarySearch(firstKeyOfFile, key);
        return found >= 0 ? found : -found - 2;
    }

    int positionOf(int key) {
        return key - firstKeyOfFile[fileOf(key)];
    }

    private void add(BytesVector keys) {
        for (int row = 0; row < keys.size(); row++) {
            int expected = dictionary.size();
            checkState(dictionary.add(keys, row) == expected, "a batch holds a key twice");
        }
    }

    private SortedNumbers sort() {
        long[] values = new long[dictionary.size()];
        Arrays.setAll(values, key -> KeyEncoder.number(dictionary.keys(), key));
        long[] ascending = values.clone();
        Arrays.sort(ascending);
        int[] keys = new int[values.length];
        for (int key = 0; key < values.length; key++) {
            keys[ascending[key] == values[key] ? key : Arrays.binarySearch(ascending, values[key])] = key;
        }
        return new SortedNumbers(ascending, keys);
    }
}
