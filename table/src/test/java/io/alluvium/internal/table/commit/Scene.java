package io.alluvium.internal.table.commit;

import static io.alluvium.internal.table.testing.Tables.ids;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.keyed.KeyedWriter;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** A table of the ids 0 to 3 with a change data feed, and one operation on it that is ready to be committed. */
final class Scene {
    final FaultyStorage faults;
    final Table table;
    final Table rival;
    final Operation operation;
    final ManualClock clock = new ManualClock();

    private final Path folder;

    /** One of each operation. */
    enum Sample {
        /** Adds 10. */
        APPEND,
        /** Puts 1 and 10, and deletes 2. */
        UPSERT,
        /** The same, from a checkpoint. */
        SINK,
        /** Puts 10 in the place of all from 3 on. */
        REPLACE,
        /** Of all from 3 on. */
        DELETE,
        TRUNCATE,
        /** Of 0, which has been deleted. */
        PURGE,
        REWRITE,
        /** To before 0 was deleted. */
        RESTORE,
        /** Adds the constraint that ids are below 5. */
        ALTER,
        ANNOTATE
    }

    Scene(Path folder, Sample sample, boolean deletionVectors) {
        this.folder = folder;
        faults = FaultyStorage.at(folder);
        table = Table.open(faults.location(), clock);
        rival = Table.open(TableLocation.of(folder), clock);
        boolean keyed = sample == Sample.UPSERT || sample == Sample.SINK;
        Alter.define(
                table,
                TableDefinition.of(Tables.IDS)
                        .withPrimaryKey(keyed ? new PrimaryKey(List.of("id"), null) : PrimaryKey.NONE)
                        .withSettings(Tables.settings(
                                "delta.enableChangeDataFeed=true",
                                "delta.enableDeletionVectors=" + (deletionVectors || sample == Sample.PURGE))));
        add(table, 0, 4);
        if (sample == Sample.PURGE || sample == Sample.RESTORE) {
            Tables.delete(table, "id = 0");
        }
        operation = prepare(sample);
    }

    static void add(Table table, long from, long to) {
        if (table.snapshot().primaryKey().isEmpty()) {
            Tables.append(table, ids(from, to));
        } else {
            KeyedTables.upsert(table, new KeyedMerger(), ids(from, to));
        }
    }

    /** Every file in the table's folder but the log's. */
    Set<String> stored() {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> folder.relativize(file).toString())
                    .filter(path -> !path.startsWith("_delta_log"))
                    .collect(Collectors.toSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every file that some version names. */
    Set<String> named() {
        return paths(rival.entries(rival.snapshot().version(), 0)
                .flatMap(entry -> Stream.concat(entry.added().stream(), entry.changeFiles().stream()))
                .toList());
    }

    static Set<String> paths(List<DataFile> files) {
        return files.stream().flatMap(DataFile::storagePaths).collect(Collectors.toSet());
    }

    CommitResult commit() {
        return operation.commit(table, attempt -> Notes.NONE.transaction("test", 1));
    }

    /** Lets the rival take the version that the operation claims first. */
    void loseRaceTo(Consumer<Table> winner) {
        faults.before(FaultyStorage.Call.CREATE_IF_ABSENT, ".json", 1, () -> winner.accept(rival));
    }

    private Operation prepare(Sample sample) {
        return switch (sample) {
            case APPEND -> new Append(Tables.rows(table, Tables.write(table, ids(10, 11))));
            case UPSERT -> new Upsert(NewRows.of(keyedChanges()), new KeyedMerger());
            case SINK -> new Upsert(NewRows.checkpointed(keyedChanges()), new KeyedMerger());
            case REPLACE ->
                new Replace(
                        Tables.matching(table, "id >= 3"),
                        Tables.rows(table, Tables.write(table, ids(10, 11))),
                        new KeyedMerger());
            case DELETE -> Delete.of(Tables.matching(table, "id >= 3"), snapshot -> false);
            case TRUNCATE -> new Truncate();
            case PURGE -> new Purge(Tables.matching(table, "id = 0"));
            case REWRITE ->
                new Rewrite(List.of(copyInOrder(table.snapshot().files().get(0))));
            case RESTORE -> new Restore(table.snapshot(1), false);
            case ALTER -> Alter.settings(Map.of("delta.constraints.small", "id < 5"));
            case ANNOTATE -> Annotate.NOTES;
        };
    }

    private List<CheckedRows> keyedChanges() {
        try (KeyedWriter writer = new KeyedWriter(table.snapshot(), WriteMode.STREAMING, new BufferPool(1 << 24))) {
            writer.write(ids(1, 3), BitSet.valueOf(new long[] {0b10}));
            writer.write(ids(10, 11));
            return List.of(new CheckedRows(writer.flush(), Map.of()));
        }
    }

    private Rewrite.Part copyInOrder(DataFile input) {
        WrittenFiles output = Tables.write(table, ids(0, 4));
        List<DataFile> scratch = Tables.write(table, ids(0, 1)).files();
        return new Rewrite.Part("copy", List.of(input), output, scratch, snapshot -> {
            RoaringBitmap deleted =
                    table.deleteBitmaps().read(snapshot.file(input.id()).orElseThrow());
            return Optional.of(
                    deleted.isEmpty() ? Map.of() : Map.of(output.files().get(0), deleted.clone()));
        });
    }
}
