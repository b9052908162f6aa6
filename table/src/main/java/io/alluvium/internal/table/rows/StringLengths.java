package io.alluvium.internal.table.rows;

import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.List;
import java.util.function.IntConsumer;

/** {@code VARCHAR(n)} and {@code CHAR(n)} at any depth. They count characters, not bytes. */
final class StringLengths {
    private StringLengths() {}

    /** Reports each row that has a longer string at the path. */
    static void findLonger(int characters, List<String> path, Vector values, IntConsumer report) {
        if (values instanceof StructVector struct) {
            int index = path.isEmpty() ? -1 : struct.schema().indexOf(path.get(0));
            if (index >= 0) {
                findLonger(characters, path.subList(1, path.size()), struct.child(index), report);
            }
        } else if (values instanceof ListVector list && !path.isEmpty()) {
            // A map's elements are structs of a key and a value, so they take that step of the path.
            List<String> within = list.type() instanceof MapType ? path : path.subList(1, path.size());
            findLonger(
                    characters, within, list.elements(), element -> report.accept(RequiredValues.rowOf(list, element)));
        } else if (values instanceof BytesVector strings) {
            for (int row = 0; row < strings.size(); row++) {
                int start = strings.offsets()[row];
                int end = strings.offsets()[row + 1];
                if (end - start > characters && count(strings.data(), start, end) > characters) {
                    report.accept(row);
                }
            }
        }
    }

    private static int count(byte[] utf8, int start, int end) {
        int characters = 0;
        for (int index = start; index < end; index++) {
            characters += (utf8[index] & 0xC0) == 0x80 ? 0 : 1;
        }
        return characters;
    }
}
