package io.alluvium.internal.table.keyed;

import com.google.common.collect.Lists;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.keyindex.Cached;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileTags;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The index of one file whose key is one number, kept on the heap. For serial ids it takes next to no memory, no hashing
 * and no storage. It has a part for each rowgroup, since a packed file may hold a key in several.
 */
final class NumberIndex implements AutoCloseable {
    private final Cached<List<Part>> parts;

    /** The index of one rowgroup. */
    interface Part {
        void find(ChangedKeys keys, Matches matches);

        long retainedBytes();
    }

    NumberIndex(MemoryBudget memory) {
        // Scattered numbers take 16 bytes a row, and the key index makes better use of those.
        parts = new Cached<>(memory, 0.5);
    }

    boolean isBuilt() {
        return parts.get() != null;
    }

    /** Empty if it cannot serve the file. */
    Optional<Matches> find(TableSnapshot snapshot, StructType key, DataFile file, ChangedKeys keys) {
        return Optional.ofNullable(parts.get())
                .or(() -> build(snapshot, key, file))
                .map(indexes -> {
                    Matches matches = new Matches();
                    indexes.forEach(index -> index.find(keys, matches));
                    return matches;
                });
    }

    @Override
    public void close() {
        parts.close();
    }

    /** Of deleted rows too, because a restore can bring them back. */
    private Optional<List<Part>> build(TableSnapshot snapshot, StructType key, DataFile file) {
        List<Long> lengths = FileTags.of(file).orElse(null) instanceof FileTags.Compressed tags
                ? Lists.transform(tags.rowgroups(), FileTags.RowgroupTag::rows)
                : List.of();
        List<Part> indexes = new ArrayList<>();
        RunIndex last = null;
        long end = 0;
        try (TableReader reader =
                TableReader.open(snapshot, file, key, FileRows.all(file).positions())) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                if (last == null || reader.position(0) >= end) {
                    if (!finish(last, indexes)) {
                        return Optional.empty();
                    }
                    end = indexes.size() < lengths.size() ? end + lengths.get(indexes.size()) : Long.MAX_VALUE;
                    last = new RunIndex(reader.position(0));
                }
                last.append(rows);
                if (!parts.offer(indexes, bytes(indexes) + last.retainedBytes())) {
                    return Optional.empty();
                }
            }
        } catch (RuntimeException | Error e) {
            parts.close();
            throw e;
        }
        if (!finish(last, indexes)) {
            return Optional.empty();
        }
        parts.offer(indexes, bytes(indexes));
        return Optional.of(indexes);
    }

    /** Returns false, and gives up the whole index, if the rowgroup holds a key twice. */
    private boolean finish(@Nullable RunIndex rowgroup, List<Part> indexes) {
        if (rowgroup == null || rowgroup.finish().map(indexes::add).isPresent()) {
            return true;
        }
        parts.close();
        return false;
    }

    private static long bytes(List<Part> indexes) {
        return indexes.stream().mapToLong(Part::retainedBytes).sum();
    }
}
