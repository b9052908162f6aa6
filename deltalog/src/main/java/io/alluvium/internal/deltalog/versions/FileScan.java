package io.alluvium.internal.deltalog.versions;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.FileVersion;
import io.alluvium.internal.deltalog.Tombstone;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;

/**
 * Finds a version's files and tombstones without holding them. It first notes which files the commits since the
 * checkpoint touch, and then lets through every action of the checkpoint and the commits that no later one undoes.
 */
final class FileScan {
    private final IOConsumer<DataFile> live;
    private final IOConsumer<Tombstone> tombstones;
    /** By {@link DataFile#id}. */
    private final Map<String, Addition> lastAdded = new HashMap<>();

    private final Map<FileVersion, Removal> lastRemoved = new LinkedHashMap<>();

    private record Addition(long version, FileVersion file) {}

    private record Removal(long version, Tombstone tombstone) {}

    FileScan(IOConsumer<DataFile> live, IOConsumer<Tombstone> tombstones) {
        this.live = live;
        this.tombstones = tombstones;
    }

    /** For the first pass, over the commits in their order. */
    ActionSink noting(long version) {
        return (kind, body) -> {
            if (kind.equals("add")) {
                DataFile file = DataFile.fromJson(body);
                lastAdded.put(file.id(), new Addition(version, file.version()));
            } else if (kind.equals("remove")) {
                Tombstone tombstone = Tombstone.fromJson(body);
                lastRemoved.remove(tombstone.file().version());
                lastRemoved.put(tombstone.file().version(), new Removal(version, tombstone));
            }
        };
    }

    /** For the second pass, over the checkpoint and then the commits. */
    ActionSink sifting(long version, boolean checkpoint) {
        return (kind, body) -> {
            if (kind.equals("add")) {
                sift(version, DataFile.fromJson(body));
            } else if (kind.equals("remove") && checkpoint) {
                sift(Tombstone.fromJson(body));
            }
        };
    }

    void finish() throws IOException {
        for (Removal removal : lastRemoved.values()) {
            tombstones.accept(removal.tombstone);
        }
    }

    /** Within one commit, removals come before additions. */
    private void sift(long version, DataFile file) throws IOException {
        Addition addition = lastAdded.get(file.id());
        Removal removal = lastRemoved.get(file.version());
        if (removal != null && removal.version > version) {
            lastRemoved.put(file.version(), new Removal(removal.version, removal.tombstone.of(file)));
        } else if (addition == null || addition.version <= version) {
            lastRemoved.remove(file.version());
            live.accept(file);
        }
    }

    private void sift(Tombstone old) throws IOException {
        FileVersion file = old.file().version();
        Addition addition = lastAdded.get(file.id());
        if (!lastRemoved.containsKey(file) && (addition == null || !addition.file.equals(file))) {
            tombstones.accept(old);
        }
    }
}
