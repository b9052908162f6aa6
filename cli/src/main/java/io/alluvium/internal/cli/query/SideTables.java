package io.alluvium.internal.cli.query;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;

import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.table.TableSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** Writes what the log knows of some pieces as Parquet files, to be joined to their rows by their place in the list. */
record SideTables(TableSnapshot snapshot, Scratch scratch) {
    private static final Field PIECE = Field.nullable("piece", LONG);
    private static final StructType BITMAPS =
            StructType.of(PIECE, Field.nullable("word", LONG), Field.nullable("bits", LONG));
    private static final int ROWGROUP_ROWS = 1 << 18;

    static String partitionColumn(int index) {
        return "partition" + index;
    }

    Path partitionValues(List<Piece> pieces) throws IOException {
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
        Path path = scratch.newFile();
        try (RowgroupFileWriter writer = create(path, rows.schema())) {
            writer.write(rows, 0, rows.size());
            writer.finish();
        }
        return path;
    }

    /** A row for each 64 positions of which some are deleted, so the join stays small however many are. */
    Path deleteBitmaps(List<Piece> pieces) throws IOException {
        Path path = scratch.newFile();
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
