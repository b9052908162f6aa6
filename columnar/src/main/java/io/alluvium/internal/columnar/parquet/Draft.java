package io.alluvium.internal.columnar.parquet;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.io.CountingOutputStream;
import io.alluvium.internal.columnar.sort.RowOrder;
import io.alluvium.internal.columnar.vector.StructVector;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A rowgroup that is encoded in memory, so that its size is known before it is added to a file, or dropped. */
public final class Draft {
    private final StructVector rows;
    private final RowOrder order;
    private final SchemaNode root;
    private final List<byte[]> pieces = new ArrayList<>();
    private final List<StoredSegment> segments;

    /** The rows must not change before the draft is appended. */
    public Draft(StructVector rows, RowOrder order, WriteOptions options) {
        this.rows = rows;
        this.order = order;
        root = SchemaWriter.tree(rows.schema());
        try (Workspace workspace = Workspace.borrow();
                CountingOutputStream output = new CountingOutputStream(new BufferedOutputStream(new Collector()))) {
            segments = new RowgroupWriter(options, workspace, output, 0, rows.size())
                    .write(root, Lists.transform(rows.children(), order::apply));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public RowOrder order() {
        return order;
    }

    public long bytes() {
        return pieces.stream().mapToLong(piece -> piece.length).sum();
    }

    /** By the path of each leaf. */
    public Map<List<String>, Long> segmentBytes() {
        Function<SchemaNode, Long> bytes =
                leaf -> segments.get(leaf.column()).metadata().getTotal_compressed_size();
        return root.leaves().stream().collect(toMap(SchemaNode::path, bytes, Long::sum));
    }

    StructVector rows() {
        return rows;
    }

    /** May be called once. */
    List<StoredSegment> writeTo(CountingOutputStream output) throws IOException {
        segments.forEach(segment -> segment.shift(output.getCount()));
        for (byte[] piece : pieces) {
            output.write(piece);
        }
        return segments;
    }

    /** Keeps what is written in pieces, as one growing array would need up to three times the memory. */
    private final class Collector extends OutputStream {
        @Override
        public void write(int value) {
            pieces.add(new byte[] {(byte) value});
        }

        @Override
        public void write(byte[] bytes, int from, int length) {
            pieces.add(Arrays.copyOfRange(bytes, from, from + length));
        }
    }
}
