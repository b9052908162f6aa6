package io.alluvium.internal.bench.flink;

import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.hadoop.HadoopTables;

/** Iceberg's Flink sink. It appends to a new table, and upserts into an existing one by writing equality deletes. */
public final class IcebergIngest {
    static final HadoopTables TABLES = new HadoopTables(new Configuration());

    private IcebergIngest() {}

    /** Takes what {@link Work} does. */
    public static void main(String[] arguments) throws Exception {
        Work work = Work.of(arguments);
        String location = work.table().toString();
        DataStream<RowData> rows = work.rows();
        IcebergSink.Builder sink = IcebergSink.forRowData(rows);
        if (TABLES.exists(location)) {
            sink.equalityFieldColumns(work.key()).upsert(true);
        } else {
            Schema schema = schemaOf(work.type());
            PartitionSpec.Builder partitioning = PartitionSpec.builderFor(schema);
            work.partitionColumns().forEach(partitioning::identity);
            TABLES.create(schema, partitioning.build(), Map.of("write.parquet.compression-codec", "zstd"), location);
        }
        sink.tableLoader(TableLoader.fromHadoopTable(location)).append();
        rows.getExecutionEnvironment().execute("Iceberg");
    }

    private static Schema schemaOf(RowType type) {
        return FlinkSchemaUtil.convert(ResolvedSchema.physical(
                type.getFieldNames(),
                type.getChildren().stream()
                        .map(TypeConversions::fromLogicalToDataType)
                        .toList()));
    }
}
