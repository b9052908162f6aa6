package io.alluvium.internal.load;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.rows.Projection;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads on the calling thread: the unit that another could take is a row group, which can be of any size. */
final class ParquetBatches implements BatchSource {
    private final SourceFile file;
    private final RowgroupFileReader reader;
    private final StructType schema;
    private final StructType source;
    private final StructType wanted;
    private final Projection kept;
    private final Renaming renaming;
    private @Nullable RowgroupReader rowgroup;
    private int nextRowgroup;
    private long rowsRead;

    ParquetBatches(SourceFile file, DecoderSettings settings, StructType schema) throws IOException {
        this.file = file;
        this.schema = schema;
        kept = new Projection(settings.columns());
        renaming = Renaming.of(settings, schema);
        reader = file.openParquet();
        source = reader.schema();
        wanted = renaming.fields(kept.of(schema), source);
    }

    @Override
    public @Nullable Supplier<Batch> next() throws IOException {
        StructVector rows = rowgroup == null ? null : rowgroup.next();
        while (rows == null) {
            if (nextRowgroup == reader.rowgroupCount()) {
                return null;
            }
            rowgroup = reader.read(nextRowgroup++, wanted);
            rows = rowgroup.next();
        }
        long first = rowsRead + 1;
        rowsRead += rows.size();
        StructVector owned = Batch.copy(rows, 0, rows.size());
        return () -> {
            try {
                return new Batch(
                        Conform.to(schema, renaming.apply(owned, source, kept)), row -> file.place(first + row));
            } catch (AlluviumException e) {
                throw file.named(e);
            }
        };
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
