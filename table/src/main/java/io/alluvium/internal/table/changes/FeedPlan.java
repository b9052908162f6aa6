package io.alluvium.internal.table.changes;

import static java.util.stream.Collectors.groupingBy;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.changes.ChangeFileWriter.FeedFile;
import io.alluvium.internal.table.changes.ChangeFileWriter.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The rows that a commit's part of the change data feed still lacks. */
final class FeedPlan {
    private final TableSnapshot snapshot;
    private final List<DataFile> files;
    private final Map<Source, RoaringBitmap> lacking = new HashMap<>();

    FeedPlan(TableSnapshot snapshot, List<ChangedFile> all) {
        this.snapshot = snapshot;
        List<ChangedFile> changed = all.stream()
                .filter(file -> file.isAdded() || file.deletedNow() > 0)
                .toList();
        files = changed.stream().map(ChangedFile::file).toList();
        for (ChangedFile file : changed) {
            for (ChangeType type : ChangeType.values()) {
                lacking.put(new Source(file.file().id(), type), file.rows(type));
            }
        }
    }

    /** Whether every row of a file that an earlier plan wrote belongs into this one. */
    boolean fits(FeedFile file) {
        return file.rows().entrySet().stream()
                .allMatch(rows -> lacking(rows.getKey()).contains(rows.getValue()));
    }

    void include(FeedFile file) {
        file.rows().forEach((source, positions) -> lacking(source).andNot(positions));
    }

    /** @param keyAlone whether every column outside the primary key is to be null */
    void writeRest(StructType schema, boolean keyAlone, Consumer<FeedFile> written) {
        StructType stored = snapshot.partitioning().fileSchema(schema);
        StructType columns = keyAlone
                ? new StructType(stored.fields().stream().map(Field::asNullable).toList())
                : stored;
        StructType copied = stored.filter(field -> !keyAlone || key().indexOf(field.name()) >= 0);
        files.stream()
                .collect(groupingBy(file -> keyAlone ? keyOf(file.partition()) : file.partition()))
                .forEach((partition, members) -> {
                    ChangeFileWriter writer = new ChangeFileWriter(snapshot, partition, columns, copied, written);
                    members.forEach(file -> copy(file, writer));
                    writer.flush();
                });
    }

    private void copy(DataFile file, ChangeFileWriter writer) {
        for (ChangeType type : ChangeType.values()) {
            RoaringBitmap positions = lacking(new Source(file.id(), type));
            if (!positions.isEmpty()) {
                writer.copy(file, positions, type);
            }
        }
    }

    private RoaringBitmap lacking(Source source) {
        return lacking.getOrDefault(source, new RoaringBitmap());
    }

    private Partition keyOf(Partition partition) {
        Map<String, @Nullable String> values = new HashMap<>(partition.values());

        values.replaceAll((column, value) -> key().findPhysical(column).isPresent() ? value : null);
        return new Partition(values);
    }

    private StructType key() {
        return snapshot.primaryKey().columnsIn(snapshot.schema());
    }
}
