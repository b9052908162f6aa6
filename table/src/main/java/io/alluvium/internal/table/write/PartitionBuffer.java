package io.alluvium.internal.table.write;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.Settings;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The rows of one partition that have not filled a rowgroup yet. */
final class PartitionBuffer {
    /** What a vector's objects take, which matters with many columns in many partitions. */
    private static final int BYTES_PER_COLUMN = 120;

    /** The budget is looked at again after about this many bytes, however large a batch is. */
    private static final long STEP_BYTES = 4 << 20;

    private final Table table;
    private final Partition partition;
    private final RowgroupOutput output;
    private final BufferPool.Account account;
    private StructType schema;
    private @Nullable StructVector buffer;
    private long firstArrival;
    private long lastArrival;
    private int mostRowsSinceFlush;

    /** The size of a full rowgroup. */
    record Limits(int rows, long bytes) {
        Limits(Settings settings) {
            this(settings.get(Settings.ROWGROUP_MAX_ROWS), settings.get(Settings.ROWGROUP_MAX_BYTES));
        }
    }

    PartitionBuffer(Table table, Partition partition, StructType schema, RowgroupOutput output, BufferPool pool) {
        this.table = table;
        this.partition = partition;
        this.schema = schema;
        this.output = output;
        account = pool.accountFor(this::isIdle, () -> release(TrimReason.MEMORY_LIMITATION));
    }

    /** Appends rows {@code from} to {@code to}, or those that this part of {@code selection} names. */
    void append(StructVector rows, int @Nullable [] selection, int from, int to, Limits limits) {
        long bytesPerRow = Math.max(1, rows.usedBytes(0, rows.size()) / rows.size());
        long now = table.clock().millis();
        for (int next = from; next < to; ) {
            StructVector target = buffer == null ? new StructVector(schema) : buffer;
            buffer = target;
            firstArrival = target.size() == 0 ? now : firstArrival;
            lastArrival = now;
            long room = Math.min(STEP_BYTES, limits.bytes - target.usedBytes(0, target.size())) / bytesPerRow;
            int end = next + (int) Math.max(1, Math.min(room, Math.min(to - next, limits.rows - target.size())));
            if (selection == null) {
                target.appendRange(rows, next, end);
            } else {
                target.appendSelected(rows, selection, next, end);
            }
            next = end;
            mostRowsSinceFlush = Math.max(mostRowsSinceFlush, target.size());
            if (target.size() >= limits.rows) {
                write(TrimReason.NO_TRIM);
            } else if (target.usedBytes(0, target.size()) >= limits.bytes) {
                write(TrimReason.DICTIONARY_SIZE);
            }
            account.hold(target.retainedBytes() + (long) BYTES_PER_COLUMN * schema.size());
        }
    }

    void evolve(StructType grown) {
        schema = grown;
        if (buffer != null) {
            buffer = Conform.to(grown, buffer);
        }
    }

    /** Writes the remnant. Returns whether the buffer got rows since the last flush, and so is worth keeping. */
    boolean flush() {
        write(TrimReason.BULKLOAD);
        // After a burst, a trickle does not need a full rowgroup's memory.
        if (mostRowsSinceFlush < 1024) {
            discard();
        }
        mostRowsSinceFlush = 0;
        return buffer != null;
    }

    /** Gives up the rows without writing them; null if there are none. */
    @Nullable
    StructVector take() {
        StructVector rows = isIdle() ? null : buffer;
        discard();
        return rows;
    }

    void discard() {
        buffer = null;
        account.clear();
    }

    void release(TrimReason cause) {
        write(cause);
        discard();
    }

    private boolean isIdle() {
        return buffer == null || buffer.size() == 0;
    }

    private void write(TrimReason cause) {
        if (buffer != null && buffer.size() > 0) {
            try {
                output.write(partition, buffer, cause, firstArrival, lastArrival);
            } catch (IOException e) {
                throw table.failure(e);
            }
            buffer.clear();
        }
    }
}
