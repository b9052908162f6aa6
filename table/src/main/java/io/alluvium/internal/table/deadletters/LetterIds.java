package io.alluvium.internal.table.deadletters;

import com.google.common.base.Splitter;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.OwnedFiles;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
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

    private LetterIds() {}

    public static String of(StructVector letters, int row) {
        return IntStream.range(0, COLUMNS.size())
                .mapToObj(column -> String.valueOf(Values.get(letters.child(column), row)))
                .collect(Collectors.joining(" "));
    }

    /** Whether the letter's message is at or after the position of its topic's partition. */
    static boolean isFrom(String id, Map<String, Long> positions) {
        List<String> parts = Splitter.on(' ').splitToList(id);
        Long position = positions.get(parts.get(0) + ":" + parts.get(1));
        return position != null && Long.parseLong(parts.get(2)) >= position;
    }

    /** Shows the action the id of each live letter in these files. */
    static void forEach(TableSnapshot letters, List<DataFile> files, Consumer<String> action) {
        for (DataFile file : files) {
            TableReader.open(letters, FileSlice.of(file), COLUMNS).drain(batch -> {
                for (int row = 0; row < batch.size(); row++) {
                    action.accept(of(batch, row));
                }
            });
        }
    }

    /** Writes those of these files' letters to new files that pass the test. */
    static List<DataFile> copy(TableSnapshot letters, List<DataFile> files, Predicate<String> test, OwnedFiles owner) {
        try (TableWriter writer = new TableWriter(letters, WriteMode.LOAD)) {
            files.forEach(file -> TableReader.open(letters, file).drain(batch -> writer.write(passing(batch, test))));
            List<DataFile> copies = writer.flush().files();
            owner.addAll(copies);
            return copies;
        }
    }

    private static StructVector passing(StructVector letters, Predicate<String> test) {
        StructVector kept = new StructVector(letters.schema());
        for (int row = 0; row < letters.size(); row++) {
            if (test.test(of(letters, row))) {
                kept.appendRange(letters, row, row + 1);
            }
        }
        return kept;
    }
}
