package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.changes.ChangeFeed;
import io.alluvium.internal.table.changes.ChangeType;
import io.alluvium.internal.table.commit.Upsert;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.WriteMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random changes, with crashes, rivals, rewrites and little memory, must leave the rows that a map holds. */
class KeyedModelTest {
    private static final int KEYS = 40;

    @TempDir
    Path folder;

    private Random random;
    private Table table;
    private KeyedMerger merger;
    private StructType schema;
    private boolean sequenced;
    private final Map<Object, List<Object>> model = new HashMap<>();
    private long serial;

    static IntStream seeds() {
        return IntStream.range(0, 12);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyVersionAndItsChangeFeedAgreeWithAMap(int seed) {
        FaultyStorage faults = create(seed);
        for (int round = 0; round < 12; round++) {
            List<Runnable> effects = new ArrayList<>();
            List<KeyedChanges> changes = IntStream.rangeClosed(0, random.nextInt(3))
                    .mapToObj(writer -> writeChanges(4, 15, effects))
                    .toList();
            if (random.nextInt(8) == 0) {
                restart(faults);
                continue;
            }
            if (random.nextInt(4) == 0) {
                faults.before(
                        FaultyStorage.Call.CREATE_IF_ABSENT,
                        ".json",
                        1,
                        () -> KeyedTables.rewriteAll(Table.open(TableLocation.of(folder))));
            }
            faults.before(FaultyStorage.Call.CREATE_IF_ABSENT, ".json", random.nextInt(3), this::commitRival);

            long version = new Upsert(Tables.rows(table, changes), merger)
                    .commit(
                            table,
                            attempt -> Notes.of("MERGE")
                                    .transaction("round", attempt.snapshot().version()))
                    .version();

            faults.heal();
            Map<Object, List<Object>> before = new HashMap<>(model);
            effects.forEach(Runnable::run);
            assertThat(Tables.read(table.snapshot())).containsExactlyInAnyOrderElementsOf(model.values());
            assertThat(replayFeed(before, version)).isEqualTo(model);
        }
        assertThat(KernelReader.read(folder)).containsExactlyInAnyOrderElementsOf(model.values());
    }

    private FaultyStorage create(int seed) {
        random = new Random(seed * 7919L);
        sequenced = seed % 2 == 0;
        schema = StructType.of(
                nullable("id", seed % 3 == 0 ? STRING : LONG),
                nullable("part", STRING),
                nullable("sequence", LONG),
                nullable("serial", LONG));
        FaultyStorage faults = FaultyStorage.at(folder);
        Tables.create(
                faults.location(),
                new TableDefinition(
                        schema,
                        Partitioning.parse(random.nextBoolean() ? "part" : ""),
                        new PrimaryKey(List.of("id"), sequenced ? "sequence" : null),
                        Tables.settings(
                                "delta.enableChangeDataFeed=true",
                                "delta.enableDeletionVectors=" + (random.nextInt(3) > 0),
                                "rowgroup.max-rows=12",
                                "rowgroup.bulk-min-rows=6")));
        restart(faults);
        return faults;
    }

    /** With room for no index, for some or for all. */
    private void restart(FaultyStorage faults) {
        table = Table.open(
                faults.location(), new MemoryBudget(List.of(0, 4800, 8 << 20).get(random.nextInt(3))));
        merger = new KeyedMerger();
    }

    private void commitRival() {
        List<Runnable> effects = new ArrayList<>();
        List<KeyedChanges> changes = List.of(writeChanges(3, 4, effects));
        Table rival = Table.open(TableLocation.of(folder));
        new Upsert(Tables.rows(rival, changes), new KeyedMerger()).commit(rival, attempt -> Notes.of("MERGE"));
        effects.forEach(Runnable::run);
    }

    /** @param effects gets what the changes do to the model, for when they are committed */
    private KeyedChanges writeChanges(int batches, int rowsPerBatch, List<Runnable> effects) {
        KeyedWriter writer = new KeyedWriter(
                table.snapshot(), WriteMode.STREAMING, new BufferPool(random.nextBoolean() ? 3000 : 1 << 20));
        for (int batch = random.nextInt(batches); batch > 0; batch--) {
            if (random.nextInt(40) == 0) {
                writer.truncate();
                effects.add(model::clear);
            }
            StructVector rows = new StructVector(schema);
            BitSet deletes = new BitSet();
            for (int count = random.nextInt(rowsPerBatch); count > 0; count--) {
                long number = random.nextInt(1 + random.nextInt(KEYS)) - 5L;
                List<Object> row = asList(
                        schema.field(0).type() == STRING ? "key" + number : (Object) number,
                        "p" + random.nextInt(2),
                        random.nextInt(6) == 0 ? null : (Object) (random.nextInt(9) - 4L),
                        serial++);
                boolean delete = random.nextInt(4) == 0;
                deletes.set(rows.size(), delete);
                effects.add(() -> applyToModel(row, delete));
                Values.append(rows, row);
            }
            writer.write(rows, deletes);
        }
        return writer.flush();
    }

    private void applyToModel(List<Object> row, boolean delete) {
        List<Object> old = model.get(row.get(0));
        Comparator<Long> order = Comparator.nullsFirst(Comparator.naturalOrder());
        boolean wins = old == null || !sequenced || order.compare((Long) row.get(2), (Long) old.get(2)) >= 0;
        if (delete && (wins || row.get(2) == null)) {
            model.remove(row.get(0));
        } else if (!delete && wins) {
            model.put(row.get(0), row);
        }
    }

    /** Applies the feed to the earlier rows, checking that what it takes out was there and what it puts in was not. */
    private Map<Object, List<Object>> replayFeed(Map<Object, List<Object>> rows, long from) {
        Map<String, Map<Object, List<Object>>> byType = new HashMap<>();
        Stream.of(ChangeType.values()).forEach(type -> byType.put(type.toString(), new HashMap<>()));
        try (ChangeFeed feed = ChangeFeed.open(table, from, table.snapshot().version())) {
            for (StructVector batch = feed.next(); batch != null; batch = feed.next()) {
                Rows.toList(batch)
                        .forEach(row -> assertThat(
                                        byType.get((String) row.get(4)).put(row.get(0), row.subList(0, 4)))
                                .isNull());
            }
        }
        assertThat(byType.get("update_preimage").keySet())
                .isEqualTo(byType.get("update_postimage").keySet());
        for (String type : List.of("delete", "update_preimage")) {
            byType.get(type).forEach((key, row) -> assertThat(rows.remove(key)).isEqualTo(row));
        }
        for (String type : List.of("insert", "update_postimage")) {
            byType.get(type)
                    .forEach((key, row) -> assertThat(rows.put(key, row)).isNull());
        }
        return rows;
    }
}
