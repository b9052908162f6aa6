package io.alluvium.internal.bench.flink;

import java.nio.file.Path;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.flink.sink.FlinkSinkBuilder;
import org.apache.paimon.schema.Schema;

/** Paimon's Flink sink on a primary-key table with a bucket per writer, which merges on read and compacts as it goes. */
public final class PaimonUpsert {
    static final Identifier TABLE = Identifier.create("shop", "orders");

    private PaimonUpsert() {}

    /** Takes what {@link KeyedTopic} does. */
    public static void main(String[] arguments) throws Exception {
        KeyedTopic topic = KeyedTopic.open(arguments);
        Schema.Builder schema =
                Schema.newBuilder().primaryKey("id").option("bucket", "2").option("file.compression", "zstd");
        LogicalTypeConversion.toDataType(topic.type())
                .getFields()
                .forEach(field -> schema.column(field.name(), field.type()));
        try (Catalog catalog = catalog(topic.table())) {
            catalog.createDatabase(TABLE.getDatabaseName(), true);
            catalog.createTable(TABLE, schema.build(), true);
            new FlinkSinkBuilder(catalog.getTable(TABLE))
                    .forRowData(topic.rows())
                    .build();
            topic.rows().getExecutionEnvironment().execute("Paimon");
        }
    }

    static Catalog catalog(Path folder) {
        return CatalogFactory.createCatalog(CatalogContext.create(new org.apache.paimon.fs.Path(folder.toUri())));
    }
}
