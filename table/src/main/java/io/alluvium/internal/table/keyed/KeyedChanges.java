package io.alluvium.internal.table.keyed;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.WrittenFiles;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a keyed writer hands to the committer: batches that are to be applied in order. */
public record KeyedChanges(List<Batch> batches) implements Serializable {
    public KeyedChanges {
        batches = List.copyOf(batches);
    }

    /**
     * Truncates if asked, then deletes, then upserts. No key is twice among the deletes, or among the upserts.
     *
     * @param deletes a file of keys, each with its sequence value if the table has those
     */
    public record Batch(boolean truncate, @Nullable DataFile deletes, WrittenFiles upserts) implements Serializable {}

    public boolean isEmpty() {
        return batches.isEmpty();
    }

    public List<WrittenFiles> upserts() {
        return batches.stream().map(Batch::upserts).toList();
    }

    /** Every file that was written. */
    public List<DataFile> files() {
        return batches.stream()
                .flatMap(batch -> Stream.concat(Stream.ofNullable(batch.deletes), batch.upserts.files().stream()))
                .toList();
    }
}
