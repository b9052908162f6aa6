package io.alluvium.internal.bench.keys;

import static com.google.common.base.Preconditions.checkState;
import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.math.Quantiles;
import io.alluvium.internal.columnar.memory.Use;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.commit.CheckedRows;
import io.alluvium.internal.table.commit.NewRows;
import io.alluvium.internal.table.commit.Upsert;
import io.alluvium.internal.table.keyed.KeyedChanges;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.keyed.KeyedWriter;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/** Loads a keyed table and commits updates to it, with one writer and one merger as a running job has. */
public final class KeyedCommits {
    static final String RESULT = "result.json";

    private static final int COMMITS = 20;
    private static final int BATCH_ROWS = 4096;

    /** Odd, so that multiplying by it maps distinct numbers to distinct ones. */
    private static final long SCATTER = 0x9E3779B97F4A7C15L;

    enum Key {
        SERIAL,
        /** Up to 16 hex digits, in no order. */
        TEXT
    }

    /** @param commitSeconds the median, for writing the changes and committing them */
    record Result(long rows, double loadSeconds, double commitSeconds, long indexBytes) {}

    private final Key key;
    private final Table table;
    private final StructVector batch;
    private final KeyedWriter writer;
    private final KeyedMerger merger = new KeyedMerger();

    private KeyedCommits(Path folder, Key key) {
        this.key = key;
        batch = new StructVector(
                StructType.of(nullable("id", key == Key.TEXT ? STRING : LONG), nullable("version", LONG)));
        table = Table.open(TableLocation.of(folder));
        TableDefinition definition =
                TableDefinition.of(batch.schema()).withPrimaryKey(new PrimaryKey(List.of("id"), null));
        writer = new KeyedWriter(Alter.define(table, definition), WriteMode.STREAMING, new BufferPool(256 << 20));
    }

    /** Takes a folder, the kind of key, the rows, and the changes per commit. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        Result result = new KeyedCommits(folder.resolve("table"), Key.valueOf(arguments[1]))
                .run(Integer.parseInt(arguments[2]), Integer.parseInt(arguments[3]));
        new ObjectMapper().writeValue(folder.resolve(RESULT).toFile(), result);
    }

    private Result run(int rows, int changes) {
        double load = commit(LongStream.range(0, rows));
        Random random = new Random(1);
        double[] seconds = new double[COMMITS];
        // Over half of the updates hit the newest tenth of the rows, and the rest reach every file.
        Arrays.setAll(
                seconds,
                unused -> commit(random.doubles(changes)
                        .mapToLong(share -> rows - 1 - (long) (Math.pow(share, 4) * rows))));
        checkState(
                table.snapshot().liveRows() == rows,
                "%s rows became %s",
                rows,
                table.snapshot().liveRows());
        return new Result(
                rows, load, Quantiles.median().compute(seconds), table.memory().held(Use.CACHES));
    }

    /** Returns the CPU seconds that it took. */
    private double commit(LongStream ids) {
        Duration before = cpuTime();
        long version = table.snapshot().version();
        ids.forEach(id -> upsert(id, version));
        writer.write(batch);
        batch.clear();
        KeyedChanges changes = writer.flush();
        new Upsert(NewRows.of(List.of(new CheckedRows(changes, Map.of()))), merger)
                .commit(table, attempt -> Notes.of("MERGE"));
        return cpuTime().minus(before).toMillis() / 1e3;
    }

    private void upsert(long id, long version) {
        if (key == Key.TEXT) {
            ((BytesVector) batch.child(0)).append(Long.toHexString(id * SCATTER).getBytes(UTF_8));
        } else {
            ((LongVector) batch.child(0)).append(id);
        }
        ((LongVector) batch.child(1)).append(version);
        batch.endRow();
        if (batch.size() == BATCH_ROWS) {
            writer.write(batch);
            batch.clear();
        }
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
