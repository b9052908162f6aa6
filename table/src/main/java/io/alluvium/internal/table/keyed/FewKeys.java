package io.alluvium.internal.table.keyed;

import static java.time.ZoneOffset.UTC;

import io.alluvium.internal.columnar.parquet.BloomFilter;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.Infinity;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.expressions.Condition;
import io.alluvium.internal.table.skipping.Pruner;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The changed keys as a filter, by which bounds and Bloom filters rule out rowgroups, as long as they are few. */
final class FewKeys {
    /** Of more, a Bloom filter would nearly always let one through by mistake. */
    private static final int MAX_KEYS = 1000;

    private final StructType key;
    private final List<List<@Nullable Object>> values;
    private long count;

    FewKeys(StructType key) {
        this.key = key;
        values = Stream.<List<@Nullable Object>>generate(ArrayList::new)
                .limit(key.size())
                .toList();
    }

    void include(List<Vector> columns) {
        count += columns.get(0).size();
        for (int column = 0; count <= MAX_KEYS && column < columns.size(); column++) {
            for (int row = 0; row < columns.get(column).size(); row++) {
                values.get(column).add(Values.get(columns.get(column), row));
            }
        }
    }

    Optional<Pruner> pruner() {
        if (count == 0 || count > MAX_KEYS) {
            return Optional.empty();
        }
        List<Condition> terms = new ArrayList<>();
        for (Field field : key.fields()) {
            List<Object> sought =
                    values.get(terms.size()).stream().filter(FewKeys::isExact).toList();
            terms.add(
                    BloomFilter.suits(field.type()) && !field.unit().isText() && sought.size() == count
                            ? new Condition.Column(List.of(field.name()), field.type()).in(sought)
                            : Condition.UNKNOWN);
        }
        return Optional.of(new Pruner(key, Condition.allOf(terms)));
    }

    /** Bytes that are not UTF-8 do not survive becoming a string, and a file may hold another number for infinity. */
    private static boolean isExact(@Nullable Object value) {
        if (value instanceof LocalDate day) {
            return Infinity.signOf(day) == 0;
        }
        if (value instanceof Instant time) {
            return Infinity.signOf(time.atOffset(UTC)) == 0;
        }
        return value != null && !(value instanceof String text && text.contains("\uFFFD"));
    }
}
