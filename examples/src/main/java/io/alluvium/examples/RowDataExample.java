package io.alluvium.examples;

import io.alluvium.flink.AlluviumSink;
import java.time.Instant;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Appends 3,000 page views, one a minute, to a table that is partitioned by day. */
public final class RowDataExample {
    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");
    private static final RowType VIEW = (RowType) DataTypes.ROW(
                    DataTypes.FIELD("id", DataTypes.BIGINT()),
                    DataTypes.FIELD("page", DataTypes.STRING()),
                    DataTypes.FIELD("seen", DataTypes.TIMESTAMP_LTZ(3)))
            .getLogicalType();

    private RowDataExample() {}

    public static void main(String[] arguments) throws Exception {
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
        flink.enableCheckpointing(10_000);
        DataStream<RowData> views = flink.fromSequence(0, 2999).map(RowDataExample::view, InternalTypeInfo.of(VIEW));

        AlluviumSink.forRowData(arguments[0], VIEW).partitionBy("day(seen)").attachTo(views);

        flink.execute("Page views");
    }

    private static RowData view(long id) {
        return GenericRowData.of(
                id,
                StringData.fromString("/products/" + id % 20),
                TimestampData.fromInstant(START.plusSeconds(60 * id)));
    }
}
