package io.alluvium.internal.load.sources;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.rows.Place;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.table.rows.Mentions;
import java.io.IOException;
import java.util.function.Consumer;

/** A Parquet file of any engine. */
record ParquetContents(SourceFile file) implements Contents {
    @Override
    public StructType columns(DecoderSettings settings, StructType known, Consumer<Problem> notices)
            throws IOException {
        try (RowgroupFileReader parquet = file.openParquet()) {
            return Renaming.grow(settings, known, parquet.typedSchema(), parquet.schema(), notices);
        }
    }

    @Override
    public Mentions mentions(Place top) throws IOException {
        try (RowgroupFileReader parquet = file.openParquet()) {
            return new Renaming(top).mentions(parquet.schema());
        }
    }

    /** Reads on the calling thread: the unit that another could take is a row group, which can be of any size. */
    @Override
    public void read(DecoderSettings settings, StructType schema, Batch.Receiver receiver)
            throws IOException, InterruptedException {
        Projection kept = new Projection(settings.columns());
        Renaming renaming = Renaming.of(settings, schema);
        try (RowgroupFileReader parquet = file.openParquet()) {
            StructType source = parquet.schema();
            StructType wanted = renaming.fields(kept.of(schema), source);
            long rowsRead = 0;
            for (int rowgroup = 0; rowgroup < parquet.rowgroupCount(); rowgroup++) {
                RowgroupReader reader = parquet.read(rowgroup, wanted);
                for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                    long first = rowsRead + 1;
                    rowsRead += rows.size();
                    StructVector owned = rows.copy(0, rows.size());
                    receiver.accept(() -> new Batch(
                            Conform.to(schema, renaming.apply(owned, source, kept)), row -> file.place(first + row)));
                }
            }
        }
    }
}
