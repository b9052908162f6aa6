package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.rows.Evolution;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a file on one thread, and leaves as much of the decoding as its format allows to others. */
interface BatchSource extends Closeable {
    /** The work of making the next batch, which any thread may do, also after {@link #close}. Null at the end. */
    @Nullable
    Supplier<Batch> next() throws IOException;

    /** @param schema holds every field of the file that is to be kept */
    static BatchSource open(SourceFile file, DecoderSettings settings, StructType schema) throws IOException {
        return switch (file.format()) {
            case AVRO -> new AvroBatches(file, settings, schema);
            case PARQUET -> new ParquetBatches(file, settings, schema);
            case JSON -> new JsonBatches(file, settings, schema);
        };
    }

    /** A row takes memory for every column, however short its record is. */
    static int mostRows(StructType schema) {
        return Math.max(1, 200_000 / Math.max(8, Evolution.width(schema)));
    }
}
