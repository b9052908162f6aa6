package io.alluvium.internal.bench.flink;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.hadoop.HadoopTables;

/** Iceberg's Flink sink. It appends to a new table, and upserts into an existing one by writing equality deletes. */
public final class IcebergUpsert {
    private IcebergUpsert() {}

    /** Takes what {@link KeyedTopic} does. */
    public static void main(String[] arguments) throws Exception {
        KeyedTopic topic = KeyedTopic.open(arguments);
        String location = topic.table().toString();
        HadoopTables tables = new HadoopTables(new Configuration());
        IcebergSink.Builder sink = IcebergSink.forRowData(topic.rows());
        if (tables.exists(location)) {
            sink.equalityFieldColumns(List.of("id")).upsert(true);
        } else {
            RowType type = topic.type();
            ResolvedSchema schema = ResolvedSchema.physical(
                    type.getFieldNames(),
                    type.getChildren().stream()
                            .map(TypeConversions::fromLogicalToDataType)
                            .toList());
            Map<String, String> properties = Map.of("write.parquet.compression-codec", "zstd");
            tables.create(FlinkSchemaUtil.convert(schema), PartitionSpec.unpartitioned(), properties, location);
        }
        sink.tableLoader(TableLoader.fromHadoopTable(location)).append();
        topic.rows().getExecutionEnvironment().execute("Iceberg");
    }
}
