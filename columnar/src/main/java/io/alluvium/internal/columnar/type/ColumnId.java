package io.alluvium.internal.columnar.type;

import com.google.common.collect.ImmutableSortedMap;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a column is known by in files, whatever it is named. No table gives a number or a physical name twice.
 *
 * @param number the Parquet field id
 * @param nested the numbers of the parts of an array or a map, by paths such as {@code value.element}
 */
public record ColumnId(int number, String physicalName, Map<String, Integer> nested) implements Serializable {
    public ColumnId {
        nested = ImmutableSortedMap.copyOf(nested);
    }

    /** The id of the {@code element}, {@code key} or {@code value}. Spark gives those none. */
    public @Nullable ColumnId of(String part) {
        Map<String, Integer> within = new HashMap<>();
        nested.forEach((path, id) -> {
            if (path.startsWith(part + ".")) {
                within.put(path.substring(part.length() + 1), id);
            }
        });
        Integer own = nested.get(part);
        return own == null ? null : new ColumnId(own, part, within);
    }
}
