package io.alluvium.internal.sink.sql;

import io.alluvium.internal.sink.library.SinkOptions;
import java.util.List;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.types.logical.RowType;

/** Has the ability for which Flink joins the INSERTs of a job into one table. Flink 2.0 cannot load this class. */
final class JoinedTableSink extends AlluviumTableSink implements SupportsTargetColumnWriting {
    private JoinedTableSink(RowType type, List<String> declared, SinkOptions options, String name) {
        super(type, declared, options, name);
    }

    /** Its type is an interface, so that verifying the caller does not load this class. */
    static DynamicTableSink create(RowType type, List<String> declared, SinkOptions options, String name) {
        return new JoinedTableSink(type, declared, options, name);
    }
}
