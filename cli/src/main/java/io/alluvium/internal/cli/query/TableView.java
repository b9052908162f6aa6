package io.alluvium.internal.cli.query;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.alluvium.internal.cli.query.TableFiles.Piece;
import io.alluvium.internal.cli.shell.Scratch;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.SchemaJson;
import io.alluvium.internal.table.TableSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Spells the live rows of some pieces as a query, with the table's columns. What only the log knows of the pieces is
 * written to Parquet files, which are joined to their rows by their place in the list.
 */
record TableView(TableSnapshot snapshot, Scratch scratch) {
    private static final String IS_LIVE = "coalesce((bits >> (data.file_row_number & 63)) & 1, 0) = 0";
    private static final Field PIECE = Field.nullable("piece", LONG);
    private static final StructType BITMAPS =
            StructType.of(PIECE, Field.nullable("word", LONG), Field.nullable("bits", LONG));
    private static final int ROWGROUP_ROWS = 1 << 18;

    /** What the pieces of one scan have in common. */
    private record Kind(Layout layout, boolean hasDeletes, Selection.@Nullable Stretch only) {
        static Kind of(Piece piece) {
            return new Kind(piece.layout(), piece.file().deletedRows() > 0, piece.only());
        }
    }

    /** With the columns of Spark's type void, which hold only nulls. */
    static StructType schemaOf(TableSnapshot snapshot) {
        StructType all = SchemaJson.readWithVoid(snapshot.schemaJson());
        return snapshot.schema().hasIds() ? all : all.withoutIds();
    }

    String select(List<Piece> pieces) throws IOException {
        Map<Kind, List<Piece>> kinds =
                pieces.stream().collect(groupingBy(Kind::of, LinkedHashMap::new, toCollection(ArrayList::new)));
        List<String> scans = new ArrayList<>();
        for (Map.Entry<Kind, List<Piece>> kind : kinds.entrySet()) {
            scans.add(scan(kind.getKey(), kind.getValue()));
        }
        return union(scans);
    }

    /** Balanced, because DuckDB limits the depth of a query. */
    private static String union(List<String> scans) {
        int half = scans.size() / 2;
        return half == 0
                ? scans.get(0)
                : "(" + union(scans.subList(0, half)) + ") UNION ALL (" + union(scans.subList(half, scans.size()))
                        + ")";
    }

    private String scan(Kind kind, List<Piece> pieces) throws IOException {
        StringBuilder joins = new StringBuilder();
        List<String> conditions = new ArrayList<>(List.of("true"));
        if (kind.hasDeletes || !snapshot.partitioning().isEmpty()) {
            // DuckDB judges a scan's size by its first file, and would hold the data in memory if it looked small.
            Piece largest = Collections.max(
                    pieces, Comparator.comparingLong(piece -> piece.file().rows()));
            Collections.swap(pieces, 0, pieces.indexOf(largest));
        }
        if (!snapshot.partitioning().isEmpty()) {
            joins.append(" JOIN " + read(List.of(partitionValues(pieces)))
                    + " AS partitions ON partitions.piece = CAST(data.file_index AS BIGINT)");
        }
        if (kind.hasDeletes) {
            joins.append(" LEFT JOIN " + read(List.of(deleteBitmaps(pieces))) + " AS deletes"
                    + " ON deletes.piece = CAST(data.file_index AS BIGINT) AND word = data.file_row_number >> 6");
            conditions.add(IS_LIVE);
        }
        if (kind.only != null) {
            conditions.add("data.file_row_number BETWEEN " + kind.only.fromRow() + " AND " + (kind.only.toRow() - 1));
        }
        List<String> columns = Lists.transform(schemaOf(snapshot).fields(), field -> column(kind, field));
        String data = read(Lists.transform(pieces, Piece::path)) + " AS data" + kind.layout.aliases();
        return "SELECT " + String.join(", ", columns) + " FROM " + data + joins + " WHERE "
                + String.join(" AND ", conditions);
    }

    private String column(Kind kind, Field field) {
        int partition = Iterables.indexOf(snapshot.partitioning().names(), field.name()::equalsIgnoreCase);
        String value = partition < 0
                ? kind.layout.column(field)
                : Sql.cast(partitionColumn(partition), Sql.type(field.type()));
        // DuckDB may apply the user's filter first, and a deleted value must not make that fail.
        return (kind.hasDeletes ? "CASE WHEN " + IS_LIVE + " THEN " + value + " END" : value) + " AS "
                + Sql.name(field.name());
    }

    private static String read(List<Path> files) {
        return files.stream().map(Sql::text).collect(joining(", ", "read_parquet([", "], hive_partitioning = false)"));
    }

    private static String partitionColumn(int index) {
        return "partition" + index;
    }

    private Path partitionValues(List<Piece> pieces) throws IOException {
        List<Field> columns = snapshot.partitioning().fields(snapshot.schema());
        List<Field> fields = new ArrayList<>();
        columns.forEach(column -> fields.add(Field.nullable(partitionColumn(fields.size()), column.type())));
        fields.add(PIECE);
        StructVector rows = new StructVector(new StructType(fields));
        for (Piece piece : pieces) {
            List<@Nullable Object> row = new ArrayList<>();
            columns.forEach(column -> row.add(piece.file().partition().value(column)));
            row.add(rows.size());
            Values.append(rows, row);
        }
        Path path = scratch.newFile(".parquet");
        try (RowgroupFileWriter writer = create(path, rows.schema())) {
            writer.write(rows, 0, rows.size());
            writer.finish();
        }
        return path;
    }

    /** A row for each 64 positions of which some are deleted, so the join stays small however many are. */
    private Path deleteBitmaps(List<Piece> pieces) throws IOException {
        Path path = scratch.newFile(".parquet");
        StructVector rows = new StructVector(BITMAPS);
        try (RowgroupFileWriter writer = create(path, BITMAPS)) {
            for (int index = 0; index < pieces.size(); index++) {
                Piece piece = pieces.get(index);
                RoaringBitmap deleted = snapshot.table().deleteBitmaps().read(piece.file());
                appendWords(index, BitSetUtil.toLongArray(RoaringBitmap.addOffset(deleted, -piece.firstRow())), rows);
                if (rows.size() >= ROWGROUP_ROWS || index == pieces.size() - 1) {
                    writer.write(rows, 0, rows.size());
                    rows.clear();
                }
            }
            writer.finish();
        }
        return path;
    }

    private static void appendWords(int piece, long[] words, StructVector rows) {
        for (int word = 0; word < words.length; word++) {
            if (words[word] != 0) {
                ((LongVector) rows.child(0)).append(piece);
                ((LongVector) rows.child(1)).append(word);
                ((LongVector) rows.child(2)).append(words[word]);
                rows.endRow();
            }
        }
    }

    private static RowgroupFileWriter create(Path path, StructType schema) throws IOException {
        return new RowgroupFileWriter(Files.newOutputStream(path), schema, WriteOptions.DELTASTORE);
    }
}
