package io.alluvium.internal.compaction.estimate;

import io.alluvium.internal.columnar.memory.MemoryBudget.Loan;
import io.alluvium.internal.columnar.memory.Use;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.reorder.Reorderer;
import io.alluvium.internal.columnar.sort.RowOrder;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.settings.Compression;
import io.alluvium.internal.table.settings.NamedColumns;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.write.ReorderingRule;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/** Encodes samples of a table with the writer's own code, and scales their sizes up. It only reads the table. */
public final class Estimator {
    /**
     * The bytes of the data files after a rebuild.
     *
     * @param bytes with the table's {@code row-reordering}
     */
    public record Estimate(Compression compression, long bytes, long withoutReordering, long withReordering) {
        private Estimate plus(long asSet, long unsorted, long sorted) {
            return new Estimate(compression, bytes + asSet, withoutReordering + unsorted, withReordering + sorted);
        }
    }

    private Estimator() {}

    /** @param progress told of the rows of each sample that is done */
    public static List<Estimate> estimate(TableSnapshot snapshot, LongConsumer progress) throws IOException {
        List<Estimate> totals = Arrays.stream(Compression.values())
                .map(level -> new Estimate(level, 0, 0, 0))
                .toList();
        for (Sample sample : Sample.choose(snapshot)) {
            try (Loan memory = snapshot.table().memory().lend(Use.COPIES)) {
                StructVector rows = sample.read(snapshot, memory);
                totals = add(totals, snapshot, rows, sample.weight() / rows.size());
                progress.accept(rows.size());
            }
        }
        return totals;
    }

    private static List<Estimate> add(List<Estimate> totals, TableSnapshot snapshot, StructVector rows, double scale)
            throws IOException {
        List<Estimate> sums = new ArrayList<>();
        double leastSaving = ReorderingRule.leastSaving(snapshot, WriteMode.LOAD);
        RowOrder forZstd = Reorderer.bestSort(rows, List.of(), WriteOptions.COLUMNSTORE);
        for (Estimate total : totals) {
            WriteOptions options = total.compression
                    .options()
                    .withBloomColumns(NamedColumns.paths(snapshot.settings(), Settings.BLOOM_COLUMNS));
            RowOrder order = options.zstdLevel() > 0 ? forZstd : Reorderer.bestSort(rows, List.of(), options);
            long unsorted = fileBytes(rows, RowOrder.UNSORTED, options);
            long sorted = order.movesRows() ? fileBytes(rows, order, options) : unsorted;
            long asSet = 1 - (double) sorted / unsorted >= leastSaving ? sorted : unsorted;
            sums.add(total.plus(Math.round(asSet * scale), Math.round(unsorted * scale), Math.round(sorted * scale)));
        }
        return sums;
    }

    private static long fileBytes(StructVector rows, RowOrder order, WriteOptions options) throws IOException {
        try (RowgroupFileWriter file =
                new RowgroupFileWriter(OutputStream.nullOutputStream(), rows.schema(), options)) {
            file.write(rows, order);
            return file.finish().bytes();
        }
    }
}
