package io.alluvium.internal.table.deadletters;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Names a dead letter by its message and not by its place in a file, which compaction changes. The timestamp is part
 * of the name, since a recreated topic uses its offsets again.
 */
public final class LetterIds {
    /** Topic, partition, offset and timestamp. */
    private static final StructType COLUMNS =
            new StructType(DeadLetters.SCHEMA.fields().subList(0, 4));

    private static final long REWRITE_MEMORY = 64 << 20;

    private LetterIds() {}

    public static String of(StructVector letters, int row) {
        return IntStream.range(0, COLUMNS.size())
                .mapToObj(column -> String.valueOf(Values.get(letters.child(column), row)))
                .collect(Collectors.joining(" "));
    }

    /** Writes the files that hold any of these letters again, without them. */
    static Commit delete(TableSnapshot letters, Set<String> ids) {
        List<DataFile> touched = letters.files().stream()
                .filter(file -> holdsAny(letters, file, ids))
                .toList();
        try (TableWriter writer = new TableWriter(letters, WriteMode.LOAD, new MemoryBudget(REWRITE_MEMORY))) {
            touched.forEach(file -> copyOthers(letters, file, ids, writer));
            WrittenFiles others = writer.flush();
            Commit commit = Commit.of("DELETE").remove(touched).add(others).metric("numReplayedLetters", ids.size());
            others.files().forEach(file -> commit.deleteIfUncommitted(file.storagePath()));
            return commit;
        }
    }

    private static boolean holdsAny(TableSnapshot letters, DataFile file, Set<String> ids) {
        try (TableReader reader = TableReader.open(letters, FileSlice.of(file), COLUMNS)) {
            for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
                if (others(batch, ids).length < batch.size()) {
                    return true;
                }
            }
            return false;
        }
    }

    private static void copyOthers(TableSnapshot letters, DataFile file, Set<String> ids, TableWriter writer) {
        StructVector kept = new StructVector(letters.schema());
        try (TableReader reader = TableReader.open(letters, file)) {
            for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
                int[] rows = others(batch, ids);
                kept.clear();
                kept.appendSelected(batch, rows, 0, rows.length);
                writer.write(kept);
            }
        }
    }

    private static int[] others(StructVector batch, Set<String> ids) {
        return IntStream.range(0, batch.size())
                .filter(row -> !ids.contains(of(batch, row)))
                .toArray();
    }
}
