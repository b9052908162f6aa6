package io.alluvium.internal.compaction;

import static java.time.ZoneOffset.UTC;

import com.google.common.base.Splitter;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.deltalog.PartitionValues;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.TableSnapshot;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * The partitions that {@code --partition C=V} chooses. Values of one column are alternatives, and every column that is
 * named must match. They are compared as the column's type, so {@code month=3} finds another engine's {@code 03}.
 *
 * @param choices the values as the user gave them, in which "null" and "" stand for null
 */
public record PartitionFilter(Map<Field, List<String>> choices) implements Predicate<Partition>, Serializable {
    public static final PartitionFilter ALL = new PartitionFilter(Map.of());

    public static PartitionFilter parse(List<String> assignments, TableSnapshot snapshot) {
        Map<Field, List<String>> values = new LinkedHashMap<>();
        for (String assignment : assignments) {
            List<String> parts = Splitter.on('=').limit(2).splitToList(assignment);
            if (parts.size() < 2) {
                throw new UsageException(Problem.of("%s takes COLUMN=VALUE, not '%s'.", Option.PARTITION, assignment));
            }
            Field column = column(parts.get(0).strip(), snapshot);
            try {
                PartitionValues.parse(column.type(), meansNull(parts.get(1)) ? null : parts.get(1));
            } catch (AlluviumException e) {
                throw new UsageException(e.problem().at("%s: ", Option.PARTITION.with(assignment)), e);
            }
            values.computeIfAbsent(column, key -> new ArrayList<>()).add(parts.get(1));
        }
        return new PartitionFilter(values);
    }

    @Override
    public boolean test(Partition partition) {
        return choices.entrySet().stream().allMatch(choice -> matches(choice.getKey(), choice.getValue(), partition));
    }

    private static boolean matches(Field column, List<String> typed, Partition partition) {
        String stored = partition.text(column);
        if (stored == null) {
            return typed.stream().anyMatch(PartitionFilter::meansNull);
        }
        Object value = PartitionValues.parse(column.type(), stored);
        return typed.stream()
                .filter(text -> column.type() == PrimitiveType.STRING || !meansNull(text))
                .anyMatch(text -> text.equals(stored)
                        || Objects.deepEquals(value, PartitionValues.parse(column.type(), text, UTC)));
    }

    private static boolean meansNull(String text) {
        return text.isEmpty() || text.equalsIgnoreCase("null");
    }

    private static Field column(String name, TableSnapshot snapshot) {
        List<String> names = snapshot.partitioning().names();
        if (names.stream().noneMatch(name::equalsIgnoreCase)) {
            throw new UsageException(Problem.of(
                    "%s names '%s', but %s %s.",
                    Option.PARTITION,
                    name,
                    snapshot.table().location(),
                    names.isEmpty() ? "has no partitions" : "is partitioned by " + String.join(", ", names)));
        }
        return snapshot.schema().field(name);
    }
}
