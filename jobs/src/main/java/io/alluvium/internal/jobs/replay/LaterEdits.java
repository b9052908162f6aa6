package io.alluvium.internal.jobs.replay;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.partition.DerivedColumns;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of one topic's letters that a delete, a load or another engine has overridden since: it changed their
 * key, or its predicate would have deleted them. The commits' own files tell which keys they changed.
 */
final class LaterEdits {
    private final List<Letter> letters;
    private final TopicReplay topic;
    private final EditHistory history;

    /** For each letter's id, the rows that an edit may have overridden whose files are gone. */
    private final Map<String, Doubt> doubts = new HashMap<>();

    private boolean changed;

    private record Doubt(long version, BitSet rows) {}

    private record Row(Letter letter, int index, Change change) {}

    LaterEdits(List<Letter> letters, TopicReplay topic) {
        this.letters = letters;
        this.topic = topic;
        history = new EditHistory(letters, topic.recipe().pipeline());
    }

    /** Why the letter cannot be judged, if it cannot. */
    Optional<String> obstacle(Letter letter) {
        if (history.versionOf(letter).isEmpty()) {
            return Optional.of("The table's log does not reach back to this message");
        }
        return Optional.ofNullable(doubts.get(letter.id()))
                .filter(doubt ->
                        doubt.rows.stream().anyMatch(row -> !letter.overridden().get(row)))
                .map(doubt -> "Vacuum has deleted files that version " + doubt.version + " changed");
    }

    /** Reads the log up to this version. Returns whether that has changed a verdict. */
    boolean catchUp(TableSnapshot snapshot) {
        changed = false;
        List<LogEntry> edits = history.read(snapshot);
        if (edits.isEmpty()) {
            return false;
        }
        Map<Long, RowFilter> predicates = predicates(snapshot, edits);
        ListMultimap<ByteBuffer, Row> rows = decode(snapshot, predicates);
        EditedKeys keys = new EditedKeys(snapshot, rows.keySet());
        Supplier<Set<ByteBuffer>> live = Suppliers.memoize(keys::live);
        for (LogEntry edit : edits) {
            boolean onlyDeletes = edit.info().operation().equals("DELETE");
            Optional<List<Change>> changes = keys.of(edit);
            if (changes.isPresent()) {
                changes.get()
                        .forEach(change -> rows.get(change.key()).stream()
                                .filter(row -> precedes(row.letter, edit) && change.overrides(row.change))
                                .forEach(row -> override(row.letter, row.index)));
            } else if (!onlyDeletes || !namesKeysAlone(predicates.get(edit.version()), snapshot)) {
                // A delete has spared every key that still has a row.
                rows.values().stream()
                        .filter(row -> precedes(row.letter, edit)
                                && !(onlyDeletes && live.get().contains(row.change.key())))
                        .forEach(row -> doubt(row, edit));
            }
        }
        return changed;
    }

    /** By version. Other engines record theirs in other forms. */
    private static Map<Long, RowFilter> predicates(TableSnapshot snapshot, List<LogEntry> edits) {
        Map<Long, RowFilter> predicates = new HashMap<>();
        for (LogEntry edit : edits) {
            String predicate = edit.info().parameters().get("predicate");
            if (predicate != null && edit.info().engine().equals("Alluvium")) {
                predicates.put(edit.version(), RowFilter.parse(predicate, snapshot.schema()));
            }
        }
        return predicates;
    }

    /** Such a predicate tells by itself which keys were deleted. */
    private static boolean namesKeysAlone(@Nullable RowFilter predicate, TableSnapshot snapshot) {
        return predicate != null
                && snapshot.primaryKey()
                        .columns()
                        .containsAll(predicate.columns().names());
    }

    /** Applies the predicates on the way. */
    private ListMultimap<ByteBuffer, Row> decode(TableSnapshot snapshot, Map<Long, RowFilter> predicates) {
        ListMultimap<ByteBuffer, Row> rows = ArrayListMultimap.create();
        for (Letter letter : letters) {
            DecodedRows decoded = topic.now().make(List.of(letter.record()));
            List<Change> changes = Change.of(decoded, snapshot);
            for (int index = 0; index < changes.size(); index++) {
                rows.put(changes.get(index).key(), new Row(letter, index, changes.get(index)));
            }
            predicates.forEach((version, predicate) -> {
                if (versionOf(letter) < version) {
                    StructVector whole = DerivedColumns.addTo(decoded.rows(), snapshot.partitioning());
                    predicate.matches(whole).stream()
                            .filter(index -> !decoded.deletes().get(index))
                            .forEach(index -> override(letter, index));
                }
            });
        }
        return rows;
    }

    private boolean precedes(Letter letter, LogEntry edit) {
        return versionOf(letter) < edit.version();
    }

    private long versionOf(Letter letter) {
        return history.versionOf(letter).orElse(-1L);
    }

    private void override(Letter letter, int index) {
        changed |= !letter.overridden().get(index);
        letter.overridden().set(index);
    }

    private void doubt(Row row, LogEntry edit) {
        doubts.computeIfAbsent(row.letter.id(), id -> new Doubt(edit.version(), new BitSet()))
                .rows
                .set(row.index);
    }
}
