package io.alluvium.internal.sink;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.sink.metrics.CommitMetrics;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.keyed.ChangeWriter;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.progress.Range;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one writer has taken for one table since the last barrier. */
final class TableOutput {
    private final Table table;
    private final String pipeline;
    private final MemoryBudget budget;
    private final ChangeWriter rows;
    private final Map<String, Range> ranges = new HashMap<>();
    private final Map<String, Long> backlogs = new HashMap<>();
    private @Nullable TableWriter deadLetters;
    private Map<String, String> constraints = Map.of();
    private Tally tally = Tally.NONE;
    private long oldestTime = CommitMetrics.NO_TIME;

    TableOutput(Table table, String pipeline, MemoryBudget budget) {
        this.table = table;
        this.pipeline = pipeline;
        this.budget = budget;
        rows = ChangeWriter.of(table.snapshot(), WriteMode.STREAMING, budget);
    }

    void write(RowBatch batch) {
        Range range = batch.range();
        backlogs.put(range.name(), batch.backlog());
        if (range.from() == range.to()) {
            return;
        }
        DecodedRows decoded = batch.decoded();
        if (decoded.truncate()) {
            rows.truncate();
        }
        rows.write(decoded.rows(), decoded.deletes());
        if (decoded.deadLetters().size() > 0) {
            writeDeadLetters(decoded.deadLetters());
        }
        ranges.merge(range.name(), range, Range::followedBy);
        constraints = decoded.constraints();
        tally = tally.plus(decoded.tally());
        oldestTime = Math.min(oldestTime, batch.oldestTime());
    }

    WriteResult flush() {
        WriteResult result = new WriteResult(
                table.location(),
                List.copyOf(ranges.values()),
                rows.flush(),
                deadLetters == null ? List.of() : deadLetters.flush().files(),
                constraints,
                tally,
                backlogs.values().stream().mapToLong(Long::longValue).sum(),
                oldestTime);
        ranges.clear();
        tally = Tally.NONE;
        oldestTime = CommitMetrics.NO_TIME;
        return result;
    }

    void abort() {
        rows.close();
        if (deadLetters != null) {
            deadLetters.abort();
        }
    }

    private void writeDeadLetters(StructVector letters) {
        if (deadLetters == null) {
            Table place = Table.open(DeadLetters.locationOf(new Progress(table.snapshot(), pipeline)));
            deadLetters = new TableWriter(DeadLetters.create(place), WriteMode.STREAMING, budget);
        }
        deadLetters.write(letters);
    }
}
