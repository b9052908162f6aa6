package io.alluvium.internal.table;

import com.google.common.primitives.Longs;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.FileVersion;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Tombstone;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A restore by another engine. It puts back files and properties but no {@code txn}, so those may speak of rows that
 * the table has lost.
 *
 * @param target the version that it went back to, unless the log has lost track of that
 */
public record ForeignRestore(long version, OptionalLong target) {
    /** The newest one up to the snapshot, among the commits after the newest for which {@code stop} holds. */
    public static Optional<ForeignRestore> latest(TableSnapshot snapshot, Predicate<LogEntry> stop) {
        return snapshot.table()
                .entries(snapshot.version(), 0)
                .takeWhile(stop.negate())
                .filter(entry -> !entry.info().isOwn() && entry.info().isRestore())
                .findFirst()
                .map(entry -> new ForeignRestore(entry.version(), targetOf(snapshot.table(), entry)));
    }

    /** Of any engine's restore. */
    static OptionalLong targetOf(Table table, LogEntry restore) {
        Long named = Longs.tryParse(restore.info().parameters().getOrDefault("version", ""));
        if (named != null && named >= 0 && named < restore.version()) {
            return OptionalLong.of(named);
        }
        // A time is recorded without its zone, so this takes the newest version that had the restored files.
        Set<FileVersion> differing = new HashSet<>();
        Iterator<LogEntry> entries = table.entries(restore.version(), 1).iterator();
        while (entries.hasNext()) {
            LogEntry entry = entries.next();
            Stream.concat(entry.added().stream(), entry.removed().stream().map(Tombstone::file))
                    .map(DataFile::version)
                    .forEach(file -> {
                        if (!differing.remove(file)) {
                            differing.add(file);
                        }
                    });
            if (differing.isEmpty()) {
                return OptionalLong.of(entry.version() - 1);
            }
        }
        return OptionalLong.empty();
    }
}
