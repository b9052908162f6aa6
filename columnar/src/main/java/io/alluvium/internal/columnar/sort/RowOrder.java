package io.alluvium.internal.columnar.sort;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An order in which to write a batch of rows. The batch itself is not changed.
 *
 * @param sources for each position, the row that comes to stand there; null if none moves
 */
public record RowOrder(List<SortKey> keys, int @Nullable [] sources) {
    /** As the rows are, with nothing known of their order. */
    public static final RowOrder UNSORTED = new RowOrder(List.of(), null);

    /** As the rows are. Its key is the first column that happens to ascend, beginning with the preferred ones. */
    public static RowOrder asGiven(StructVector rows, List<SortKey> preferred) {
        Stream<SortKey> varying = SortKey.all(rows.schema()).stream()
                .filter(key -> new SortColumn(key.column(rows)).compare(0, rows.size() - 1) < 0);
        Stream<SortKey> ascending =
                Stream.concat(preferred.stream(), varying).filter(key -> new SortColumn(key.column(rows)).ascends());
        return new RowOrder(ascending.limit(1).toList(), null);
    }

    /** Rows that are equal in all keys stay in their order. */
    public static RowOrder sorted(StructVector rows, List<SortKey> keys) {
        return sortedIfRepeating(rows, keys)
                .orElseGet(() -> new RowOrder(keys, MergeSort.sort(SortKey.columns(keys, rows))));
    }

    /** As {@link #sorted}, but empty if the runs of equal rows would be shorter than two on average. */
    public static Optional<RowOrder> sortedIfRepeating(StructVector rows, List<SortKey> keys) {
        return Groups.of(SortKey.columns(keys, rows), rows.size() / 2).map(groups -> new RowOrder(keys, groups.sort()));
    }

    /** The keys by which Parquet would call these rows sorted: those before the first that holds a NaN. */
    public List<SortKey> definedKeys(StructVector rows) {
        return keys.stream()
                .takeWhile(key -> !new SortColumn(key.column(rows)).hasNaN())
                .toList();
    }

    public boolean movesRows() {
        return sources != null;
    }

    /** The row that comes to stand at this position. */
    public int source(int position) {
        return sources == null ? position : sources[position];
    }

    /** The values of one column in this order, which are a copy if rows move. */
    public Vector apply(Vector column) {
        return sources == null ? column : column.select(sources);
    }
}
