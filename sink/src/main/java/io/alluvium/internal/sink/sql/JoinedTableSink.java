package io.alluvium.internal.sink.sql;

import io.alluvium.internal.schemas.rows.Declaration;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;

/** Has the ability for which Flink joins the INSERTs of a job into one table. Flink 2.0 cannot load this class. */
final class JoinedTableSink extends AlluviumTableSink implements SupportsTargetColumnWriting {
    private JoinedTableSink(Declaration table) {
        super(table);
    }

    /** Its type is an interface, so that verifying the caller does not load this class. */
    static DynamicTableSink create(Declaration table) {
        return new JoinedTableSink(table);
    }
}
