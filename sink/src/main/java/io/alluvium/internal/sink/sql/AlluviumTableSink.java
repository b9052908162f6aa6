package io.alluvium.internal.sink.sql;

import static java.util.Objects.requireNonNullElse;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.sink.library.SinkOptions;
import io.alluvium.internal.sink.library.SinkTopology;
import io.alluvium.internal.sink.rows.RowDataFormat;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * The target of one INSERT. Flink joins the INSERTs of a job into one table unless their static partitions or column
 * lists differ, so the table's name and those two make a uid that is both distinct and stable.
 */
final class AlluviumTableSink
        implements DynamicTableSink, SupportsPartitioning, SupportsOverwrite, SupportsTargetColumnWriting {
    private final RowType type;
    private final SinkOptions options;
    private final String name;
    private String partition = "";
    private String columns = "";

    AlluviumTableSink(RowType type, SinkOptions options, String name) {
        this.name = name;
        this.type = type;
        this.options = options;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        if (requested.containsOnly(RowKind.INSERT)) {
            return requested;
        }
        if (options.primaryKey.isEmpty()) {
            throw new ValidationException("The query updates or deletes rows, and its table declares no key to find"
                    + " them by. Add PRIMARY KEY (...) NOT ENFORCED to the table.");
        }
        // Whole deleted rows, because a delete may need its sequence value.
        return ChangelogMode.upsert(false);
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        return new DataStreamSinkProvider() {
            @Override
            public DataStreamSink<?> consumeDataStream(ProviderContext provider, DataStream<RowData> rows) {
                try {
                    return SinkTopology.attach(
                            rows,
                            new RowDataFormat(type),
                            null,
                            options,
                            requireNonNullElse(options.uid, name + partition + columns));
                } catch (AlluviumException e) {
                    throw new ValidationException(e.getMessage());
                }
            }

            @Override
            public Optional<Integer> getParallelism() {
                return Optional.ofNullable(options.parallelism);
            }
        };
    }

    /** The planner puts the values into the rows. */
    @Override
    public void applyStaticPartition(Map<String, String> values) {
        partition = values.isEmpty() ? "" : new TreeMap<>(values).toString();
    }

    /** The planner fills the other columns with nulls. */
    @Override
    public boolean applyTargetColumns(int[][] targets) {
        columns = Arrays.deepToString(targets);
        return true;
    }

    @Override
    public void applyOverwrite(boolean overwrite) {
        if (overwrite) {
            throw new ValidationException("The alluvium connector does not overwrite. Use INSERT INTO after 'alluvium"
                    + " delete', or replace rows in one commit with 'alluvium load --replace-where'.");
        }
    }

    @Override
    public DynamicTableSink copy() {
        AlluviumTableSink copy = new AlluviumTableSink(type, options, name);
        copy.partition = partition;
        copy.columns = columns;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Alluvium";
    }
}
