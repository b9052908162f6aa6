package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.ChangeMode;
import io.alluvium.internal.table.keys.KeyDictionary;
import io.alluvium.internal.table.keys.KeyEncoder;
import io.alluvium.internal.table.rows.RowFacts;
import io.alluvium.internal.table.rows.Trait;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Changes in arrival order. Those of a key are folded to the one that wins where applying that alone gives the same row
 * as applying them all, whatever the table holds. Any other key is pending: all its changes go to the committer. So
 * results do not depend on where commits fall.
 */
final class ChangeBuffer {
    private static final int NONE = -1;

    private final KeyColumns columns;

    /** Whether a delete leaves something behind that depends on the row which it finds. */
    private final boolean deletesLeaveTraces;

    private final boolean keepsDeleted;
    private final KeyDictionary keys = new KeyDictionary();
    private final KeyEncoder encoder = new KeyEncoder();
    private final BytesVector sequences = (BytesVector) Vector.of(BINARY);
    private final IntVector keyOfRow = (IntVector) Vector.of(PrimitiveType.INTEGER);
    private final IntVector winnerOfKey = (IntVector) Vector.of(PrimitiveType.INTEGER);
    private final BitSet pendingKeys = new BitSet();
    private final BitSet repeatedKeys = new BitSet();
    private final RowFacts facts = new RowFacts();

    /** By the first row of each batch that has them. */
    private final NavigableMap<Integer, RowFacts.Origins> origins = new TreeMap<>();

    private StructVector rows;
    private int upserts;

    ChangeBuffer(StructType schema, KeyColumns columns, ChangeMode mode) {
        this.columns = columns;
        keepsDeleted = mode == ChangeMode.SOFT_DELETE;
        deletesLeaveTraces = keepsDeleted || columns.sequence() != null;
        rows = new StructVector(schema);
    }

    KeyColumns columns() {
        return columns;
    }

    StructVector rows() {
        return rows;
    }

    /** About how many keys end with a row. */
    int upsertCount() {
        return upserts;
    }

    int pendingCount() {
        return pendingKeys.cardinality();
    }

    boolean isPartial() {
        return facts.isPartial();
    }

    long retainedBytes() {
        return rows.retainedBytes()
                + keys.retainedBytes()
                + sequences.retainedBytes()
                + keyOfRow.retainedBytes()
                + winnerOfKey.retainedBytes()
                + (origins.isEmpty() ? 0 : (long) Long.BYTES * rows.size());
    }

    /** Takes on a grown schema in which the key and sequence columns are unchanged. */
    void evolve(StructType schema) {
        rows = Conform.to(schema, rows);
    }

    /** @param from the row of {@code said} that the batch begins with */
    void append(StructVector batch, RowFacts said, int from) {
        int first = rows.size();
        int to = from + batch.size();
        rows.appendRange(batch, 0, batch.size());
        facts.append(said, from, to, first);
        RowFacts.Origins places = said.origins();
        if (places != null) {
            origins.put(first, new RowFacts.Origins(places.input(), Arrays.copyOfRange(places.offsets(), from, to)));
        }
        columns.appendSequences(batch, sequences);
        BitSet deletes = facts.deletes();
        BitSet dependent = dependent(said);
        BytesVector positions = SourcePositions.in(rows);
        int[] numbers = keys.addAll(encoder.encode(columns.key(), batch));
        for (int index = 0; index < batch.size(); index++) {
            int key = numbers[index];
            int row = first + index;
            keyOfRow.append(key);
            if (dependent.get(from + index)) {
                pendingKeys.set(key);
            }
            if (key == winnerOfKey.size()) {
                winnerOfKey.append(row);
                upserts += deletes.get(row) ? 0 : 1;
            } else {
                fold(key, row, deletes, positions);
            }
        }
    }

    /** The rows that win, in the order in which their keys first came. */
    int[] upserts() {
        BitSet deletes = facts.deletes();
        return IntStream.range(0, keys.size())
                .filter(key -> !pendingKeys.get(key))
                .map(winnerOfKey::get)
                .filter(row -> !deletes.get(row))
                .toArray();
    }

    /** Every change of the pending keys, and the deletes that win. */
    ChangeRows pending() {
        BitSet deletes = facts.deletes();
        int[] chosen = deletes.isEmpty() && pendingKeys.isEmpty()
                ? new int[0]
                : select(row -> pendingKeys.get(keyOfRow.get(row))
                        || (deletes.get(row) && winnerOfKey.get(keyOfRow.get(row)) == row));
        boolean whole = keepsDeleted || Arrays.stream(chosen).anyMatch(row -> !deletes.get(row));
        return changes(chosen, whole ? rows.schema() : columns.ordering(rows.schema()));
    }

    /** The changes behind the {@link #upserts} of a table with sequence values, unless an upsert's own row says it all. */
    ChangeRows folded() {
        boolean saysMore = !origins.isEmpty()
                || !facts.rows(Trait.CREATE).isEmpty()
                || !facts.rows(Trait.UPDATE).isEmpty();
        int[] chosen = columns.sequence() == null
                ? new int[0]
                : select(row ->
                        !pendingKeys.get(keyOfRow.get(row)) && (saysMore || repeatedKeys.get(keyOfRow.get(row))));
        return changes(chosen, columns.ordering(rows.schema()));
    }

    /** The rows that need a stored one, or that another row needs. */
    private BitSet dependent(RowFacts said) {
        BitSet dependent = said.leavingOut(column -> true);
        said.doubts().values().forEach(dependent::or);
        dependent.andNot(said.deletes());
        dependent.or(said.rows(deletesLeaveTraces ? Trait.DELETE : Trait.MOVES));
        said.rows(Trait.FORMER_KEY).stream().forEach(row -> dependent.set(row, row + 2));
        return dependent;
    }

    /** A change that is out of order may count after all, if a truncation or a delete keeps the other out. */
    private void fold(int key, int row, BitSet deletes, @Nullable BytesVector positions) {
        int winner = winnerOfKey.get(key);
        boolean wins = columns.isAtLeast(sequences, row, sequences, winner);
        boolean goesBack = positions != null
                && !positions.isNull(row)
                && (positions.isNull(winner) || KeyEncoder.compare(positions, row, positions, winner) < 0);
        if (goesBack || (!wins && (positions != null || facts.is(Trait.CREATE, row)))) {
            pendingKeys.set(key);
        }
        repeatedKeys.set(key);
        if (wins) {
            upserts += (deletes.get(winner) ? 1 : 0) - (deletes.get(row) ? 1 : 0);
            winnerOfKey.values()[key] = row;
        }
    }

    private int[] select(IntPredicate test) {
        return IntStream.range(0, rows.size()).filter(test).toArray();
    }

    private ChangeRows changes(int[] chosen, StructType kept) {
        RowFacts said = facts.select(chosen);
        dropSpentMoves(chosen, said.rows(Trait.MOVES));
        ChangeRows changes =
                new ChangeRows(Conform.to(kept, rows).select(chosen), said, new StructVector(ChangeRows.ORIGIN));
        Map<String, byte[]> names = new HashMap<>();
        for (int row : chosen) {
            Map.Entry<Integer, RowFacts.Origins> batch = origins.floorEntry(row);
            if (batch == null || row - batch.getKey() >= batch.getValue().offsets().length) {
                changes.origins().appendNull();
            } else {
                ((BytesVector) changes.origins().child(0))
                        .append(names.computeIfAbsent(batch.getValue().input(), name -> name.getBytes(UTF_8)));
                ((LongVector) changes.origins().child(1))
                        .append(batch.getValue().offsets()[row - batch.getKey()]);
                changes.origins().endRow();
            }
        }
        return changes;
    }

    /** A moving row need not be held if the next upsert has come, and does not ask for it. */
    private void dropSpentMoves(int[] chosen, BitSet moves) {
        int next = NONE;
        for (int index = moves.nextSetBit(0); index >= 0; index = moves.nextSetBit(index + 1)) {
            next = next > chosen[index] ? next : facts.deletes().nextClearBit(chosen[index]);
            moves.set(index, next == rows.size() || facts.is(Trait.FORMER_KEY, next - 1));
        }
    }
}
