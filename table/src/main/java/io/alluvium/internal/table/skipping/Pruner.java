package io.alluvium.internal.table.skipping;

import com.google.common.base.Suppliers;
import io.alluvium.internal.columnar.parquet.BloomFilter;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.expressions.Bounds;
import io.alluvium.internal.expressions.Condition;
import io.alluvium.internal.expressions.RowFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;

/**
 * Proves, as cheaply as it can, that a file or a rowgroup holds no row that a filter matches. Any thread may ask.
 *
 * @param columns those that the filter may name
 */
public record Pruner(StructType columns, Condition condition) {
    /** What gave the proof, from the cheapest to the dearest. */
    public enum Level {
        PARTITION,
        FILE_STATISTICS,
        ROWGROUP_STATISTICS,
        BLOOM_FILTER
    }

    public static Pruner of(RowFilter filter) {
        return new Pruner(filter.columns(), filter.condition());
    }

    /** True only if the file's partition and statistics prove that every row of it matches. */
    public boolean matchesAll(DataFile file) {
        return condition.mustHold(partitionRow(file.partition()), LogBounds.of(file, columns));
    }

    /** Judges by the log alone. Empty means that the file has to be looked at. */
    public Optional<Level> skips(DataFile file) {
        if (rulesOut(file, column -> Bounds.UNKNOWN)) {
            return Optional.of(Level.PARTITION);
        }
        Bounds.Source logged = lazily(() -> LogBounds.of(file, columns));
        return rulesOut(file, logged) ? Optional.of(Level.FILE_STATISTICS) : Optional.empty();
    }

    /** Judges one Parquet row group by the file's footer, and failing that by its Bloom filters. */
    public Optional<Level> skips(DataFile file, RowgroupFileReader reader, int rowgroup) throws IOException {
        Bounds.Source footer =
                lazily(() -> Bounds.inFooter(reader.rowgroupRows(rowgroup), reader.statistics(rowgroup)));
        if (rulesOut(file, footer)) {
            return Optional.of(Level.ROWGROUP_STATISTICS);
        }
        try {
            Bounds.Source filtered = new Filtered(footer, reader, rowgroup, new HashMap<>());
            return rulesOut(file, filtered) ? Optional.of(Level.BLOOM_FILTER) : Optional.empty();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private boolean rulesOut(DataFile file, Bounds.Source bounds) {
        return !condition.mayHold(partitionRow(file.partition()), bounds);
    }

    private StructVector partitionRow(Partition partition) {
        StructVector row = new StructVector(columns.filter(partition::has));
        for (int index = 0; index < row.schema().size(); index++) {
            Values.append(row.child(index), partition.value(row.schema().field(index)));
        }
        row.endRow();
        return row;
    }

    /** Statistics are decoded only if the filter names a column that they could speak of. */
    private static Bounds.Source lazily(Supplier<Bounds.Source> source) {
        Supplier<Bounds.Source> once = Suppliers.memoize(source::get);
        return column -> once.get().of(column);
    }

    private record Filtered(
            Bounds.Source footer,
            RowgroupFileReader reader,
            int rowgroup,
            Map<Condition.Column, Optional<BloomFilter>> filters)
            implements Bounds.Source {
        @Override
        public Bounds of(Condition.Column column) {
            return footer.of(column);
        }

        @Override
        public boolean mayContain(Condition.Column column, Object value) {
            Optional<BloomFilter> filter = filters.computeIfAbsent(column, this::read);
            if (filter.isEmpty()) {
                return true;
            }
            Vector sought = Vector.of(column.type());
            Values.append(sought, value);
            return filter.get().mayContain(sought, 0);
        }

        private Optional<BloomFilter> read(Condition.Column column) {
            return Uncheck.get(() -> reader.bloomFilter(rowgroup, column.path(), column.type()));
        }
    }
}
