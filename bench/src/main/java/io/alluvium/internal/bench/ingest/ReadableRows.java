package io.alluvium.internal.bench.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.parquet.io.LocalInputFile;
import org.jspecify.annotations.Nullable;

/** Follows how many rows a reader would find in a contender's table. Asking costs little while nothing is new. */
final class ReadableRows {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Ingester contender;
    private final Path table;
    private final Set<Path> counted = new HashSet<>();
    private @Nullable Table delta;
    private long nextVersion = 1;
    private long rows;

    ReadableRows(Ingester contender, Path table) {
        this.contender = contender;
        this.table = table;
    }

    long now() throws IOException {
        switch (contender) {
            case ALLUVIUM, INFERRED, SPARK -> followDelta();
            case ICEBERG -> follow("metadata/v%d.metadata.json");
            case PAIMON -> follow("bench.db/rows/snapshot/snapshot-%d");
            case FILE_SINK, CONSUMER -> followFolder();
        }
        return rows;
    }

    private void followDelta() {
        while (Files.exists(table.resolve("_delta_log/%020d.json".formatted(delta == null ? 0 : nextVersion)))) {
            delta = delta == null ? Table.open(TableLocation.of(table)) : delta;
            var snapshot = delta.snapshot();
            rows = snapshot.liveRows();
            nextVersion = snapshot.version() + 1;
        }
    }

    private void follow(String versions) throws IOException {
        for (; Files.exists(table.resolve(versions.formatted(nextVersion))); nextVersion++) {
            JsonNode version =
                    JSON.readTree(table.resolve(versions.formatted(nextVersion)).toFile());
            JsonNode snapshots = version.path("snapshots");
            rows = contender == Ingester.PAIMON
                    ? version.path("totalRecordCount").asLong()
                    : snapshots
                            .path(snapshots.size() - 1)
                            .at("/summary/total-records")
                            .asLong();
        }
    }

    private void followFolder() throws IOException {
        if (Files.exists(table)) {
            try (var files = Files.newDirectoryStream(table, "part-*.parquet")) {
                for (Path file : files) {
                    if (counted.add(file)) {
                        try (RowgroupFileReader reader = RowgroupFileReader.open(new LocalInputFile(file))) {
                            rows += reader.rows();
                        }
                    }
                }
            }
        }
    }
}
