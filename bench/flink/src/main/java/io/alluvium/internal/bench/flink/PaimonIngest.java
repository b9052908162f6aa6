package io.alluvium.internal.bench.flink;

import java.nio.file.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.flink.sink.FlinkSinkBuilder;
import org.apache.paimon.schema.Schema;

/** Paimon's Flink sink, which compacts as it goes. A primary-key table has a bucket per writer and merges on read. */
public final class PaimonIngest {
    static final Identifier TABLE = Identifier.create("bench", "rows");

    private PaimonIngest() {}

    /** Takes what {@link Work} does. */
    public static void main(String[] arguments) throws Exception {
        Work work = Work.of(arguments);
        Schema.Builder schema =
                Schema.newBuilder().partitionKeys(work.partitionColumns()).option("file.compression", "zstd");
        if (!work.key().isEmpty()) {
            schema.primaryKey(work.key()).option("bucket", "2");
        }
        LogicalTypeConversion.toDataType(work.type())
                .getFields()
                .forEach(field -> schema.column(field.name(), field.type()));
        try (Catalog catalog = catalog(work.table())) {
            catalog.createDatabase(TABLE.getDatabaseName(), true);
            catalog.createTable(TABLE, schema.build(), true);
            DataStream<RowData> rows = work.rows();
            new FlinkSinkBuilder(catalog.getTable(TABLE)).forRowData(rows).build();
            rows.getExecutionEnvironment().execute("Paimon");
        }
    }

    static Catalog catalog(Path folder) {
        return CatalogFactory.createCatalog(CatalogContext.create(new org.apache.paimon.fs.Path(folder.toUri())));
    }
}
