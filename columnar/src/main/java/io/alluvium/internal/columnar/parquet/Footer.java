package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.io.CountingOutputStream;
import com.google.common.primitives.Ints;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** The end of a Parquet file: its metadata, their length, and the magic bytes. */
record Footer(FileMetaData metadata, SchemaNode root) {
    static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);
    private static final int TAIL_BYTES = Integer.BYTES + MAGIC.length;

    static void write(FileMetaData metadata, CountingOutputStream output) throws IOException {
        long start = output.getCount();
        new TreeMap<>(FileCalendar.OWN_METADATA)
                .forEach((key, value) -> metadata.addToKey_value_metadata(new KeyValue(key).setValue(value)));
        Util.writeFileMetaData(metadata, output);
        output.write(Ints.toByteArray(Integer.reverseBytes(Math.toIntExact(output.getCount() - start))));
        output.write(MAGIC);
    }

    static Footer read(FileSource file) throws IOException {
        checkState(file.length() >= MAGIC.length + TAIL_BYTES, "it has only %s bytes", file.length());
        long end = file.length() - TAIL_BYTES;
        byte[] tail = file.range(end, TAIL_BYTES).readNBytes(TAIL_BYTES);
        checkState(
                Arrays.equals(tail, Integer.BYTES, TAIL_BYTES, MAGIC, 0, MAGIC.length),
                "it does not end as a Parquet file does, so it is cut short, encrypted or of another format");
        int length = LittleEndian.getInt(tail, 0);
        FileMetaData metadata = Util.readFileMetaData(file.range(end - length, length));
        Map<String, String> said = new HashMap<>();
        if (metadata.isSetKey_value_metadata()) {
            metadata.getKey_value_metadata().forEach(pair -> said.put(pair.getKey(), nullToEmpty(pair.getValue())));
        }
        SchemaNode root = SchemaNode.parse(metadata.getSchema(), FileCalendar.of(said), Map.of());
        int columns = root.leaves().size();
        for (RowGroup rowgroup : metadata.getRow_groups()) {
            checkState(rowgroup.getColumnsSize() == columns, "a rowgroup does not have the schema's columns");
        }
        return new Footer(metadata, root);
    }

    /** Where a segment's first page is. Some writers give a dictionary's offset as zero where there is none. */
    static long start(ColumnMetaData segment) {
        long dictionary = segment.getDictionary_page_offset();
        long data = segment.getData_page_offset();
        return dictionary > 0 && (dictionary < data || data == 0) ? dictionary : data;
    }

    RowGroup rowgroup(int index) {
        return metadata.getRow_groups().get(index);
    }

    /** The segments of these leaves alone. */
    List<ColumnChunk> chunks(int rowgroup, List<SchemaNode> leaves) {
        return leaves.stream()
                .map(leaf -> rowgroup(rowgroup).getColumns().get(leaf.column()))
                .toList();
    }

    /** The order of a rowgroup's rows, by positions among the root's leaves, up to the first that it lacks. */
    List<SortingColumn> order(int rowgroup) {
        List<Integer> kept = root.leaves().stream().map(SchemaNode::column).toList();
        return Objects.requireNonNullElse(rowgroup(rowgroup).getSorting_columns(), List.<SortingColumn>of()).stream()
                .takeWhile(key -> kept.contains(key.getColumn_idx()))
                .map(key -> key.deepCopy().setColumn_idx(kept.indexOf(key.getColumn_idx())))
                .toList();
    }

    ColumnMetaData segment(int rowgroup, SchemaNode leaf) {
        return rowgroup(rowgroup).getColumns().get(leaf.column()).getMeta_data();
    }

    /** Whether pages and statistics mean the same under the other schema. The root's name and the ids do not matter. */
    boolean storesAs(SchemaNode other) {
        return shape(root).equals(shape(other))
                && !hasLegacyDates()
                && root.leaves().stream().allMatch(this::isOrdered);
    }

    /** Whether a leaf's bounds follow its type's order. The format leaves them undefined unless the footer says so. */
    private boolean isOrdered(SchemaNode leaf) {
        return leaf.column() < metadata.getColumn_ordersSize()
                && metadata.getColumn_orders().get(leaf.column()).isSetTYPE_ORDER();
    }

    private static List<SchemaElement> shape(SchemaNode root) {
        return root.elements().stream()
                .skip(1)
                .map(element -> element.deepCopy().setField_id(0))
                .toList();
    }

    boolean hasLegacyDates() {
        return root.leaves().stream().anyMatch(leaf -> LeafTypes.rebasing(leaf) != null);
    }

    /** Of some rowgroups together, for the leaves outside lists. */
    List<ColumnStatistics> statistics(List<RowGroup> rowgroups) {
        return root.leaves().stream()
                .filter(leaf -> leaf.repetition() == 0)
                .map(leaf -> statistics(leaf, rowgroups))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Claims no more than all of the segments support. Null if another engine did not count the nulls. */
    @Nullable
    ColumnStatistics statistics(SchemaNode leaf, List<RowGroup> rowgroups) {
        DataType type = LeafTypes.typeOf(leaf);
        Type stored = leaf.element().getType();
        Comparator<byte[]> order = Bounds.order(stored, type);
        long nullCount = 0;
        boolean hasNaN = false;
        boolean bounded = stored != Type.INT96 && !LeafTypes.isHalfFloat(leaf.element()) && isOrdered(leaf);
        Bounds total = null;
        for (RowGroup rowgroup : rowgroups) {
            ColumnMetaData segment = rowgroup.getColumns().get(leaf.column()).getMeta_data();
            Statistics statistics = segment.getStatistics();
            if (statistics == null || !statistics.isSetNull_count()) {
                return null;
            }
            nullCount += statistics.getNull_count();
            if (statistics.getNull_count() < segment.getNum_values()) {
                hasNaN |= type.isFloating() && (!statistics.isSetNan_count() || statistics.getNan_count() > 0);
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
