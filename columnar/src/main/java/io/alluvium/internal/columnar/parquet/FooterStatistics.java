package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Reads what a footer says about some rowgroups together, and claims no more than all of their segments support. */
final class FooterStatistics {
    private FooterStatistics() {}

    /** Leaves out the leaves inside lists, and those whose nulls another engine did not count. */
    static List<ColumnStatistics> of(Footer footer, List<RowGroup> rowgroups) {
        List<ColumnStatistics> columns = new ArrayList<>();
        for (SchemaNode leaf : footer.root().leaves()) {
            ColumnStatistics column = leaf.repetition() == 0 ? ofLeaf(footer, leaf, rowgroups) : null;
            if (column != null) {
                columns.add(column);
            }
        }
        return columns;
    }

    static @Nullable ColumnStatistics ofLeaf(Footer footer, SchemaNode leaf, List<RowGroup> rowgroups) {
        DataType type = LeafTypes.typeOf(leaf);
        Type stored = leaf.element().getType();
        Comparator<byte[]> order = Bounds.order(stored, type);
        long nullCount = 0;
        boolean hasNaN = false;
        boolean bounded = stored != Type.INT96 && !LeafTypes.isHalfFloat(leaf.element()) && footer.isOrdered(leaf);
        Bounds total = null;
        for (RowGroup rowgroup : rowgroups) {
            ColumnMetaData segment = rowgroup.getColumns().get(leaf.column()).getMeta_data();
            Statistics statistics = segment.getStatistics();
            if (statistics == null || !statistics.isSetNull_count()) {
                return null;
            }
            nullCount += statistics.getNull_count();
            if (statistics.getNull_count() < segment.getNum_values()) {
                hasNaN |= LeafTypes.isFloatingPoint(type)
                        && (!statistics.isSetNan_count() || statistics.getNan_count() > 0);
                bounded &= !hasNaN && statistics.isSetMin_value() && statistics.isSetMax_value();
                if (bounded) {
                    Bounds bounds = new Bounds(statistics.getMin_value(), statistics.getMax_value());
                    total = total == null ? bounds : total.union(bounds, order);
                }
            }
        }
        if (!bounded || total == null || isRebased(leaf, total.min())) {
            return new ColumnStatistics(leaf.path(), type, nullCount, null, null, hasNaN);
        }
        return new ColumnStatistics(
                leaf.path(), type, nullCount, decode(leaf, type, total.min()), decode(leaf, type, total.max()), false);
    }

    /** Old times do not all keep their order from one calendar to the other. */
    private static boolean isRebased(SchemaNode leaf, byte[] least) {
        return LeafTypes.rebasing(leaf) != null && Bounds.number(least) < 0;
    }

    private static @Nullable Object decode(SchemaNode leaf, DataType type, byte[] bound) {
        Vector vector = Vector.of(type);
        ValueAppender appender = new ValueAppender(leaf, vector);
        if (LeafTypes.isStoredAsBytes(leaf.element())) {
            appender.appendBytes(bound, 0, bound.length);
        } else {
            appender.appendNumbers(new long[] {Bounds.number(bound)}, 0, 1);
        }
        return Values.get(vector, 0);
    }
}
