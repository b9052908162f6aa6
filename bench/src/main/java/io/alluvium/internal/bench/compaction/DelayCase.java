package io.alluvium.internal.bench.compaction;

import static com.google.common.base.Preconditions.checkState;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.compaction.Compactor;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.deltalog.DataFile;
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
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A keyed table whose recent rows keep changing, with and without a compression delay. The table's clock is simulated:
 * a commit every ten seconds, and a pass every minute.
 */
public final class DelayCase implements Case {
    private static final int DISTINCT_ROWS = 1_200_000;
    private static final int NEW_ROWS = 60_000;
    private static final int UPDATES = 60_000;
    private static final int COMMITS_PER_MINUTE = 6;

    /** A row is updated during the two minutes after its insert. */
    private static final int HOT_ROWS = 2 * COMMITS_PER_MINUTE * NEW_ROWS;

    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");

    @Override
    public String name() {
        return "delay";
    }

    @Override
    public String description() {
        return "Upserts of recent rows, with and without a compression delay";
    }

    @Override
    public void run(Bench bench) throws Exception {
        StructVector pool = LineitemRows.generate(DISTINCT_ROWS);
        Comparison comparison =
                new Comparison("compression-delay", "rows rewritten", "MB written", "table MB", "CPU s");
        // The first run only warms the JVM up.
        measure(bench, pool, "0s", 2 * COMMITS_PER_MINUTE, new Comparison("", "", "", "", ""));
        for (String delay : List.of("0s", "2min")) {
            measure(bench, pool, delay, bench.scaled(20 * COMMITS_PER_MINUTE), comparison);
        }
        comparison.print();
    }

    private static void measure(Bench bench, StructVector pool, String delay, int commits, Comparison comparison)
            throws Exception {
        TableLocation location = TableLocation.of(bench.emptyFolder("delay").resolve("table"));
        Random random = new Random(1);
        KeyedMerger merger = new KeyedMerger();
        Alter.define(
                at(location, 0),
                TableDefinition.of(changes(pool, 0, random).schema())
                        .withPrimaryKey(new PrimaryKey(List.of("id"), null))
                        .withSettings(Map.of("compression-delay", delay)));
        Duration cpu = cpuTime();
        long rewritten = 0;
        for (int commit = 1; commit <= commits; commit++) {
            Table table = at(location, commit);
            upsert(table, merger, changes(pool, commit - 1, random));
            if (commit % COMMITS_PER_MINUTE == 0) {
                rewritten += new Compactor(table).run(Goal.COMPACT).rowsEncoded();
            }
        }
        // Both tables end with every row compressed, so that the delay gains nothing by putting work off.
        Table table = at(location, commits + 2 * 60 * COMMITS_PER_MINUTE);
        rewritten += new Compactor(table).run(Goal.COMPACT).rowsEncoded();
        double seconds = cpuTime().minus(cpu).toMillis() / 1e3;
        checkState(table.snapshot().liveRows() == (long) commits * NEW_ROWS, "keys were lost or doubled");
        comparison.add(
                delay,
                rewritten,
                megabytes(everWritten(table)),
                megabytes(table.snapshot().files()),
                seconds);
    }

    private static Table at(TableLocation location, int commit) {
        return Table.open(location, Clock.fixed(START.plusSeconds(commit * 60L / COMMITS_PER_MINUTE), ZoneOffset.UTC));
    }

    private static void upsert(Table table, KeyedMerger merger, StructVector rows) {
        try (KeyedWriter writer = new KeyedWriter(table.snapshot(), WriteMode.STREAMING, new BufferPool(1 << 29))) {
            writer.write(rows);
            KeyedChanges changes = writer.flush();
            new Upsert(NewRows.of(List.of(new CheckedRows(changes, Map.of()))), merger)
                    .commit(table, attempt -> Notes.of("MERGE"));
        }
    }

    /** One commit's inserts and updates: an id, and the columns of some lineitem. */
    private static StructVector changes(StructVector pool, int commit, Random random) {
        int first = commit * NEW_ROWS;
        int[] ids = IntStream.concat(
                        IntStream.range(first, first + NEW_ROWS),
                        random.ints(UPDATES, Math.max(0, first - HOT_ROWS), Math.max(1, first)))
                .toArray();
        StructVector values = new StructVector(pool.schema());
        values.appendSelected(
                pool, Arrays.stream(ids).map(id -> id % DISTINCT_ROWS).toArray(), 0, ids.length);
        LongVector keys = (LongVector) Vector.of(PrimitiveType.LONG);
        Arrays.stream(ids).forEach(keys::append);
        List<Field> fields = new ArrayList<>(pool.schema().fields());
        List<Vector> columns = new ArrayList<>(values.children());
        fields.add(0, Field.nullable("id", PrimitiveType.LONG));
        columns.add(0, keys);
        return new StructVector(new StructType(fields), columns, ids.length);
    }

    private static Collection<DataFile> everWritten(Table table) {
        Map<String, DataFile> files = new HashMap<>();
        for (long version = table.snapshot().version(); version >= 0; version--) {
            table.entry(version).orElseThrow().added().forEach(file -> files.put(file.id(), file));
        }
        return files.values();
    }

    private static long megabytes(Collection<DataFile> files) {
        return files.stream().mapToLong(DataFile::size).sum() >> 20;
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
