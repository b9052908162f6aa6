package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the statistics of a segment's pages into its column index and its entry in the footer. Engines disagree on
 * where NaN sorts, so a segment that holds one has no bounds.
 */
final class SegmentStatistics {
    private static final Bounds NONE = new Bounds(new byte[0], new byte[0]);

    private final DataType type;
    private final Comparator<byte[]> order;
    private final int nanCount;
    private final ColumnIndex index = new ColumnIndex(
                    new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), BoundaryOrder.UNORDERED)
            .setNull_counts(new ArrayList<>());
    private long nullCount;
    private @Nullable Bounds total;
    private @Nullable Bounds previous;
    private boolean ascending = true;
    private boolean descending = true;
    private boolean indexable;

    SegmentStatistics(Leaf leaf, int nanCount) {
        type = leaf.vector().type();
        order = Bounds.order(leaf.node().element().getType(), type);
        this.nanCount = nanCount;
        indexable = nanCount == 0;
    }

    /** @param bounds null if the page has no value */
    void addPage(@Nullable Bounds bounds, long nulls) {
        nullCount += nulls;
        if (bounds != null) {
            total = total == null ? bounds : total.union(bounds, order);
            indexable &= bounds.max().length <= Bounds.MAX_LENGTH;
            if (previous != null) {
                int mins = order.compare(previous.min(), bounds.min());
                int maxes = order.compare(previous.max(), bounds.max());
                ascending &= mins <= 0 && maxes <= 0;
                descending &= mins >= 0 && maxes >= 0;
            }
            previous = bounds;
        }
        Bounds listed = bounds == null || !indexable ? NONE : bounds;
        index.addToNull_pages(bounds == null);
        index.addToNull_counts(nulls);
        index.addToMin_values(ByteBuffer.wrap(listed.min()));
        index.addToMax_values(ByteBuffer.wrap(listed.max()));
    }

    Statistics forFooter() {
        Statistics statistics = new Statistics().setNull_count(nullCount);
        if (type.isFloating()) {
            statistics.setNan_count(nanCount);
        }
        if (total != null && nanCount == 0 && total.max().length <= Bounds.MAX_LENGTH) {
            statistics.setMin_value(total.min()).setMax_value(total.max());
            if (type == PrimitiveType.STRING || type == PrimitiveType.BINARY) {
                statistics.setIs_min_value_exact(false).setIs_max_value_exact(false);
            }
        }
        return statistics;
    }

    @Nullable
    ColumnIndex columnIndex() {
        if (ascending || descending) {
            index.setBoundary_order(ascending ? BoundaryOrder.ASCENDING : BoundaryOrder.DESCENDING);
        }
        return indexable ? index : null;
    }
}
