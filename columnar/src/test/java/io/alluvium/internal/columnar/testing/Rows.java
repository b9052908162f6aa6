package io.alluvium.internal.columnar.testing;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Batches from and to lists of objects, which tests can write down and compare. */
public final class Rows {
    private Rows() {}

    public static StructVector of(StructType schema, List<?>... rows) {
        StructVector batch = new StructVector(schema);
        for (List<?> row : rows) {
            Values.append(batch, row);
        }
        return batch;
    }

    /** The rows as {@link Values} gives them, but with binary values as buffers, which are equal by content. */
    public static List<List<Object>> toList(StructVector batch) {
        List<List<Object>> rows = new ArrayList<>();
        for (int row = 0; row < batch.size(); row++) {
            rows.add(comparableList((List<?>) Values.get(batch, row)));
        }
        return rows;
    }

    public static Object comparable(Object value) {
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            map.forEach((key, mapped) -> copy.put(comparable(key), comparable(mapped)));
            return copy;
        }
        if (value instanceof List<?> list) {
            return comparableList(list);
        }
        return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    }

    private static List<Object> comparableList(List<?> values) {
        return values.stream().map(Rows::comparable).toList();
    }
}
