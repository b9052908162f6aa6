package io.alluvium.internal.jobs.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.jobs.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.partition.PartitionColumn;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.storage.TableLocation;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to load, and how.
 *
 * @param original a table whose live rows are loaded
 * @param decoding its schema, columns and evolution count; each file has its own format
 * @param id a name under which the load commits at most once
 * @param replaceWhere a predicate for the rows that the load takes the place of
 * @param memory the bytes that all rowgroup buffers may hold together
 */
public record LoadRequest(
        TableLocation table,
        List<SourceFile> files,
        @Nullable TableSnapshot original,
        DecoderSettings decoding,
        Partitioning partitioning,
        PrimaryKey primaryKey,
        Map<String, String> settings,
        @Nullable String id,
        @Nullable String replaceWhere,
        int parallelism,
        long memory) {
    /** The fields that options refer to. */
    Stream<String> namedColumns() {
        return Stream.of(
                        decoding.columns().stream(),
                        primaryKey.columns().stream(),
                        Stream.ofNullable(primaryKey.sequenceBy()),
                        partitioning.columns().stream().map(PartitionColumn::source))
                .flatMap(names -> names);
    }

    TableDefinition definition(StructType schema) {
        return new TableDefinition(schema, partitioning, primaryKey, settings);
    }
}
