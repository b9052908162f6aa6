package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.decode.Decoding;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.Moment;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.progress.Progress;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a user has asked of one ingest job, checked as far as that needs no connection.
 *
 * @param name owns the offsets
 * @param layout what each table should be like; its schema is empty, as the topics decide that
 * @param start null if the user has named none
 * @param until null if the job runs until it is stopped
 * @param group gets a copy of the offsets
 */
public record Pipeline(
        String name,
        KafkaConnection kafka,
        Route route,
        Decoding decoding,
        TableDefinition layout,
        BadMessages badMessages,
        @Nullable Moment start,
        @Nullable Moment until,
        @Nullable String group,
        Execution execution)
        implements Serializable {
    /**
     * @param stop whether the first stops the job, rather than becoming a dead letter; null for the default, which depends on the table
     * @param maxPercent of {@link #WINDOW} messages in a row
     */
    public record BadMessages(@Nullable Boolean stop, double maxPercent) implements Serializable {
        public static final int WINDOW = 1000;
    }

    /**
     * @param parallelism null for the cores, or the cluster's default
     * @param memory null for a share of the heap
     */
    public record Execution(
            Duration commitInterval,
            @Nullable Integer parallelism,
            @Nullable Long memory,
            boolean inlineCompaction,
            Map<String, String> flink)
            implements Serializable {}

    public static String checkedName(String name) {
        if (!Progress.PIPELINE_NAME.matcher(name).matches()) {
            throw new UsageException(
                    Problem.of("%s takes up to 100 letters, digits, '.', '_' and '-', not '%s'.", Option.NAME, name));
        }
        return name;
    }

    public TableDefinition definition(StructType schema) {
        return new TableDefinition(schema, layout.partitioning(), layout.primaryKey(), layout.settings());
    }

    /** Leaves out the options, which may hold secrets. */
    @Override
    public String toString() {
        return route.toString();
    }
}
