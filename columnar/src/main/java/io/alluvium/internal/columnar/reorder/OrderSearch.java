package io.alluvium.internal.columnar.reorder;

import static java.util.Comparator.comparingLong;

import io.alluvium.internal.columnar.parquet.Draft;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.reorder.Profile.Column;
import io.alluvium.internal.columnar.sort.RowOrder;
import io.alluvium.internal.columnar.sort.SortKey;
import io.alluvium.internal.columnar.vector.StructVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Looks for orders in which a rowgroup would be smaller, by encoding samples. Rows that promise nothing cost a few
 * encodings of one sample. Only the keys that pass that screen sort the whole rowgroup, of which a sample is then taken
 * again: a sorted sample has shorter runs than a sample of the sorted rows.
 */
final class OrderSearch {
    private static final int WINDOWS = 8;
    private static final int MIN_SAMPLE_ROWS = 2048;
    private static final int MAX_SAMPLE_ROWS = 16_384;
    private static final long MAX_SAMPLE_BYTES = 8 << 20;
    private static final int COLUMNS_WITH_FEW_VALUES = 6;
    private static final int COLUMNS_WITH_MANY_VALUES = 2;
    private static final int MAX_SORTS = 3;

    private final StructVector rows;
    private final List<SortKey> leading;
    private final WriteOptions options;
    private final double leastSaving;
    private final StructVector sample;
    private final long unsortedBytes;
    private final Profile profile;

    private record Estimate(RowOrder order, long bytes) {}

    /**
     * @param leading the keys that every order begins with
     * @param leastSaving as a share of the size
     */
    OrderSearch(StructVector rows, List<SortKey> leading, WriteOptions target, double leastSaving) {
        this.rows = rows;
        this.leading = leading;
        this.leastSaving = leastSaving;
        options = target.zstdLevel() == 0 ? WriteOptions.NONE : WriteOptions.COLUMNSTORE;
        sample = sample(RowOrder.UNSORTED);
        Draft unsorted = new Draft(sample, RowOrder.UNSORTED, options);
        unsortedBytes = unsorted.bytes();
        profile = new Profile(sample, unsorted.segmentBytes());
    }

    /** The orders that promise the least saving or more, the best first. A sample can promise too much. */
    List<RowOrder> proposals() {
        return promising()
                .sorted(comparingLong(Estimate::bytes))
                .map(Estimate::order)
                .toList();
    }

    /** Whether there is a proposal, which is known after fewer sorts. */
    boolean hasProposal() {
        return promising().findFirst().isPresent();
    }

    private Stream<Estimate> promising() {
        List<List<Column>> manyValues = profile.columns().stream()
                .filter(column -> !column.hasFewValues() && column.worth() >= unsortedBytes * leastSaving)
                .limit(COLUMNS_WITH_MANY_VALUES)
                .map(List::of)
                .toList();
        return Stream.concat(manyValues.stream(), chains().stream())
                .limit(MAX_SORTS)
                .flatMap(columns -> sort(rows, columns).stream())
                .map(order -> new Estimate(order, new Draft(sample(order), RowOrder.UNSORTED, options).bytes()))
                .filter(estimate -> saves(estimate.bytes, leastSaving));
    }

    /**
     * Adds columns with few values one by one, as long as each makes the sample smaller. The sample has too few rows to
     * show all of the gain, so a column that many bytes follow from begins the chain regardless, and a second chain
     * takes one column more.
     */
    private List<List<Column>> chains() {
        List<Column> chain = new ArrayList<>();
        List<Column> rejected = new ArrayList<>();
        long least = leastSaving < 0 ? Long.MAX_VALUE : unsortedBytes;
        for (Column column : profile.columns()) {
            if (column.hasFewValues()
                    && chain.size() + rejected.size() < COLUMNS_WITH_FEW_VALUES
                    && Stream.concat(chain.stream(), rejected.stream())
                            .noneMatch(tried -> tried.isFollowedBy(column))) {
                long bytes = sort(sample, with(chain, column))
                        .map(order -> new Draft(sample, order, options).bytes())
                        .orElse(Long.MAX_VALUE);
                boolean helps = bytes < least || (chain.isEmpty() && explainsEnough(column));
                (helps ? chain : rejected).add(column);
                least = helps ? bytes : least;
            }
        }
        if (chain.isEmpty() || !(saves(least, leastSaving / 2) || explainsEnough(chain.get(0)))) {
            return List.of();
        }
        return rejected.isEmpty() ? List.of(chain) : List.of(chain, with(chain, rejected.get(0)));
    }

    private boolean explainsEnough(Column column) {
        return column.worth() - column.bytes() >= unsortedBytes * leastSaving;
    }

    private Optional<RowOrder> sort(StructVector batch, List<Column> columns) {
        Stream<SortKey> keys = Stream.concat(leading.stream(), Profile.keys(columns).stream());
        return RowOrder.sortedIfRepeating(batch, keys.distinct().toList());
    }

    private boolean saves(long sampleBytes, double share) {
        return sampleBytes <= unsortedBytes * (1 - share);
    }

    /** Evenly spread stretches of the rows in this order, since it is neighbours that compress each other. */
    private StructVector sample(RowOrder order) {
        long fitting = MAX_SAMPLE_BYTES * rows.size() / Math.max(1, rows.usedBytes(0, rows.size()));
        int wanted = Math.max(MIN_SAMPLE_ROWS, Math.min(MAX_SAMPLE_ROWS, rows.size() / 8));
        int[] chosen = new int[(int) Math.max(1, Math.min(Math.min(wanted, fitting), rows.size()))];
        long gap = ((long) rows.size() - chosen.length) / WINDOWS;
        Arrays.setAll(chosen, index -> order.source((int) (index + gap / 2 + index * WINDOWS / chosen.length * gap)));
        return rows.select(chosen);
    }

    private static List<Column> with(List<Column> chain, Column next) {
        return Stream.concat(chain.stream(), Stream.of(next)).toList();
    }
}
