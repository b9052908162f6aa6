package io.alluvium.internal.columnar.parquet;

import com.google.common.io.CountingOutputStream;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

/** Some columns of some rowgroups of any engine's file, in a Parquet file of their own. */
final class Extract {
    private final FileSource source;
    private final FileMetaData original;
    private final List<SchemaNode> columns;
    private final List<Integer> leaves;

    Extract(FileSource source, Footer footer, Predicate<String> wanted) {
        this.source = source;
        original = footer.metadata();
        List<SchemaNode> all = footer.root().children();
        List<SchemaNode> chosen =
                all.stream().filter(node -> wanted.test(node.name())).toList();
        // A file needs a column, even if only its rows are counted.
        columns = chosen.isEmpty()
                ? all.stream().min(Comparator.comparingLong(this::bytes)).stream()
                        .toList()
                : chosen;
        leaves = columns.stream().flatMap(Extract::leavesOf).toList();
    }

    /** Decodes and encodes the rows, for a file whose bytes do not mean the same under our footer. */
    void rewrite(RowgroupFileReader file, int fromRowgroup, int toRowgroup, OutputStream target) throws IOException {
        StructType schema = new StructType(
                columns.stream().map(node -> FileColumn.of(node).field()).toList());
        RowgroupFileWriter writer =
                new RowgroupFileWriter(schema, SchemaWriter.elements(schema), target, WriteOptions.DELTASTORE);
        for (int rowgroup = fromRowgroup; rowgroup < toRowgroup; rowgroup++) {
            RowgroupReader batches = file.read(rowgroup, schema);
            for (StructVector rows = batches.next(); rows != null; rows = batches.next()) {
                writer.write(rows, 0, rows.size());
            }
        }
        writer.finish();
    }

    void copy(int fromRowgroup, int toRowgroup, OutputStream target) throws IOException {
        CountingOutputStream output = new CountingOutputStream(target);
        output.write(Footer.MAGIC);
        List<RowGroup> rowgroups = new ArrayList<>();
        for (RowGroup rowgroup : original.getRow_groups().subList(fromRowgroup, toRowgroup)) {
            List<StoredSegment> copies = source.parse(() -> new SegmentCopier(source, output).copy(pagesOf(rowgroup)));
            List<ColumnChunk> chunks = copies.stream().map(StoredSegment::chunk).toList();
            rowgroups.add(new RowGroup(chunks, rowgroup.getTotal_byte_size(), rowgroup.getNum_rows()));
        }
        List<SchemaElement> schema = new ArrayList<>();
        schema.add(original.getSchema().get(0).deepCopy().setNum_children(columns.size()));
        columns.stream().flatMap(Extract::descend).forEach(node -> schema.add(node.element()));
        long rows = rowgroups.stream().mapToLong(RowGroup::getNum_rows).sum();
        FileMetaData metadata = new FileMetaData(1, schema, rows, rowgroups).setCreated_by(original.getCreated_by());
        if (original.isSetColumn_orders()) {
            metadata.setColumn_orders(
                    leaves.stream().map(original.getColumn_orders()::get).toList());
        }
        Footer.write(metadata, output);
    }

    /** Page indexes and Bloom filters lie elsewhere in the file, and would cost reads of their own. */
    private RowGroup pagesOf(RowGroup rowgroup) {
        RowGroup kept = new RowGroup();
        for (int leaf : leaves) {
            ColumnMetaData segment =
                    rowgroup.getColumns().get(leaf).getMeta_data().deepCopy();
            segment.unsetBloom_filter_offset();
            segment.unsetBloom_filter_length();
            kept.addToColumns(new ColumnChunk(0).setMeta_data(segment));
        }
        return kept;
    }

    private long bytes(SchemaNode column) {
        return leavesOf(column)
                .flatMap(leaf -> original.getRow_groups().stream()
                        .map(rowgroup -> rowgroup.getColumns().get(leaf)))
                .mapToLong(chunk -> chunk.getMeta_data().getTotal_compressed_size())
                .sum();
    }

    private static Stream<Integer> leavesOf(SchemaNode column) {
        return descend(column).filter(SchemaNode::isLeaf).map(SchemaNode::column);
    }

    private static Stream<SchemaNode> descend(SchemaNode node) {
        return Stream.concat(Stream.of(node), node.children().stream().flatMap(Extract::descend));
    }
}
