package io.alluvium.internal.bench.flink;

import java.nio.file.Path;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.flink.actions.Actions;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.flink.compact.AppendTableCompact;
import org.apache.paimon.table.FileStoreTable;

/** Iceberg's or Paimon's own batch job that merges small files, on its default settings. */
public final class Compact {
    private Compact() {}

    /** Takes Iceberg or Paimon, and the table. */
    public static void main(String[] arguments) throws Exception {
        Path table = Path.of(arguments[1]);
        StreamExecutionEnvironment flink = LocalFlink.start(table, "10s").setRuntimeMode(RuntimeExecutionMode.BATCH);
        if (arguments[0].equals("Iceberg")) {
            Actions.forTable(flink, IcebergIngest.TABLES.load(table.toString()))
                    .rewriteDataFiles()
                    .execute();
            return;
        }
        try (Catalog catalog = PaimonIngest.catalog(table)) {
            FileStoreTable stored = (FileStoreTable) catalog.getTable(PaimonIngest.TABLE);
            new AppendTableCompact(flink, PaimonIngest.TABLE.getFullName(), stored).build();
            flink.execute("Paimon");
        }
    }
}
