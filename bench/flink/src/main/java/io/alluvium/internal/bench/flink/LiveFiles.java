package io.alluvium.internal.bench.flink;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.table.source.Split;

/** Lists the data files of an Iceberg or Paimon table's latest version, which has no deleted rows. */
public final class LiveFiles {
    private LiveFiles() {}

    /** Takes Iceberg or Paimon, the table, and a file for the list. */
    public static void main(String[] arguments) throws Exception {
        List<String> files = new ArrayList<>();
        if (arguments[0].equals("Iceberg")) {
            try (var tasks = IcebergIngest.TABLES.load(arguments[1]).newScan().planFiles()) {
                tasks.forEach(task -> files.add(task.file().location()));
            }
        } else {
            try (Catalog catalog = PaimonIngest.catalog(Path.of(arguments[1]))) {
                for (Split split : catalog.getTable(PaimonIngest.TABLE)
                        .newReadBuilder()
                        .newScan()
                        .plan()
                        .splits()) {
                    split.convertToRawFiles().orElseThrow().forEach(file -> files.add(file.path()));
                }
            }
        }
        Files.write(
                Path.of(arguments[2]),
                files.stream().map(file -> file.replaceFirst("^file:", "")).toList());
    }
}
