package io.alluvium.internal.table;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a version records beside its files: its line in the history, and the transactions and properties that it sets.
 *
 * @param operation its name in the history, such as {@code WRITE}; empty to leave that to other notes
 * @param metrics beside the files, rows and bytes added and removed, which are counted unasked
 */
public record Notes(
        String operation,
        Map<String, String> parameters,
        Map<String, Long> metrics,
        Map<String, Long> transactions,
        Map<String, String> properties) {
    public static final Notes NONE = of("");

    public static Notes of(String operation) {
        return new Notes(operation, Map.of(), Map.of(), Map.of(), Map.of());
    }

    /** The first name counts, metrics add up, and of anything else the last value counts. */
    public static Notes all(Stream<Notes> stream) {
        List<Notes> all = stream.toList();
        return new Notes(
                all.stream()
                        .map(Notes::operation)
                        .filter(name -> !name.isEmpty())
                        .findFirst()
                        .orElse(""),
                merge(all, Notes::parameters, (first, last) -> last),
                merge(all, Notes::metrics, Long::sum),
                merge(all, Notes::transactions, (first, last) -> last),
                merge(all, Notes::properties, (first, last) -> last));
    }

    /** Joins them as {@link #all} does. */
    public Notes and(Notes later) {
        return all(Stream.of(this, later));
    }

    public Notes parameter(String name, String value) {
        return and(new Notes("", Map.of(name, value), Map.of(), Map.of(), Map.of()));
    }

    public Notes metric(String name, long value) {
        return and(new Notes("", Map.of(), Map.of(name, value), Map.of(), Map.of()));
    }

    /** Sets a {@code txn}. It may go down as well as up; the caller checks the snapshot's value. */
    public Notes transaction(String applicationId, long version) {
        return transactions(Map.of(applicationId, version));
    }

    public Notes transactions(Map<String, Long> more) {
        return and(new Notes("", Map.of(), Map.of(), more, Map.of()));
    }

    /** Sets a table property that is no setting. An empty value removes it. */
    public Notes property(String key, String value) {
        return properties(Map.of(key, value));
    }

    public Notes properties(Map<String, String> more) {
        return and(new Notes("", Map.of(), Map.of(), Map.of(), more));
    }

    private static <V> Map<String, V> merge(
            List<Notes> all, Function<Notes, Map<String, V>> part, BinaryOperator<V> combine) {
        return all.stream()
                .flatMap(notes -> part.apply(notes).entrySet().stream())
                .collect(ImmutableMap.toImmutableMap(Map.Entry::getKey, Map.Entry::getValue, combine));
    }
}
