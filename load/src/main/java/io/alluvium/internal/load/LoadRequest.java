package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.TableSnapshot;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to load, and how.
 *
 * @param original a table whose live rows are loaded
 * @param decoding its schema, columns and evolution count; each file has its own format
 * @param allowedMissing columns of a keyed table that the files need not have
 * @param id a name under which the load commits at most once
 * @param replaceWhere a predicate for the rows that the load takes the place of
 * @param memory the bytes that all rowgroup buffers may hold together
 */
public record LoadRequest(
        TableLocation table,
        List<SourceFile> files,
        @Nullable TableSnapshot original,
        DecoderSettings decoding,
        TableOptions options,
        List<String> allowedMissing,
        @Nullable String id,
        @Nullable String replaceWhere,
        int parallelism,
        long memory) {
    /** Lets the folders above those that were named fill these columns too. */
    LoadRequest withValuesOfPaths(StructType columns) {
        List<SourceFile> filled = files.stream()
                .map(file -> file.withValuesOfPath(name -> columns.indexOf(name) >= 0))
                .toList();
        return new LoadRequest(
                table, filled, original, decoding, options, allowedMissing, id, replaceWhere, parallelism, memory);
    }

    /** The fields that options refer to. */
    Stream<String> namedColumns() {
        return Stream.concat(decoding.columns().stream(), options.columns());
    }
}
