package io.alluvium.internal.table.deadletters;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a table's dead letters back with its rows. Otherwise a restore to before a replay would leave a message neither
 * row nor letter, and one that has its messages read again would make some both. Other tables may share the letters'
 * table, so this undoes the main table's own manifests, by one more.
 */
public final class LetterRestore {
    private static final Logger LOG = LoggerFactory.getLogger(LetterRestore.class);
    private static final Duration CLOCK_ERROR = Duration.ofDays(1);
    private static final long MEMORY = 64 << 20;

    private final Ledger ledger;
    private final long manifest;

    private LetterRestore(Ledger ledger, long manifest) {
        this.ledger = ledger;
        this.manifest = manifest;
    }

    /**
     * Makes {@code commit} decide what it takes for each dead-letter table.
     *
     * @param keepOffsets keeps the letters that came after the target, as their messages are not read again
     */
    public static List<LetterRestore> plan(
            Commit commit, TableSnapshot current, TableSnapshot target, boolean keepOffsets) {
        List<LetterRestore> planned = new ArrayList<>();
        for (Table letters : DeadLetters.of(current)) {
            // A pipeline's ledger comes first, as the pipeline finishes that before it adds any letter again.
            List<Ledger> ledgers = new ArrayList<>();
            Progress.pipelines(current)
                    .forEach(name -> ledgers.add(Ledger.ofPlace(new Progress(current, name), letters.location())));
            Ledger replay = Ledger.ofReplay(current, letters);
            ledgers.add(replay);
            ledgers.forEach(ledger -> ledger.finish(current));
            ledgers.removeIf(ledger ->
                    ledger.decided(current) == ledger.decided(target) || (keepOffsets && !ledger.equals(replay)));
            if (!ledgers.isEmpty()) {
                undo(letters.snapshot(), ledgers, target).ifPresent(change -> {
                    Ledger ledger = ledgers.get(0);
                    long id = ledger.prepare(current, change);
                    ledger.decide(commit, current, id);
                    planned.add(new LetterRestore(ledger, id));
                });
            }
        }
        return planned;
    }

    /** For a plan whose commit is known not to have been made. */
    public void abandon() {
        ledger.abandon(manifest);
    }

    /** The restore stands whatever happens here. */
    public void finish(TableSnapshot restored) {
        try {
            ledger.finish(restored);
        } catch (RuntimeException | Error e) {
            LOG.warn(
                    "The next ingest or replay will put back the letters in {}: {}",
                    ledger.letters().location(),
                    e.toString());
        }
    }

    private static Optional<Manifest> undo(TableSnapshot letters, List<Ledger> ledgers, TableSnapshot target) {
        Table table = letters.table();
        List<DataFile> added = new ArrayList<>();
        List<DataFile> removed = new ArrayList<>();
        Instant earliest = target.timestamp().minus(CLOCK_ERROR);
        table.entries(letters.version(), 0)
                .takeWhile(entry -> entry.info().timestamp().isAfter(earliest))
                .filter(entry -> ledgers.stream().anyMatch(ledger -> ledger.appliedBy(entry) > ledger.decided(target)))
                .forEachOrdered(entry -> {
                    added.addAll(entry.added());
                    entry.removed().forEach(tombstone -> removed.add(tombstone.file()));
                });
        if (!areStored(table, added) || !areStored(table, removed)) {
            LOG.warn(
                    "The dead letters in {} stay as they are, since vacuum has deleted those of version {}. Messages that"
                            + " were replayed since then do not become letters again, and those that are read again are listed twice.",
                    table.location(),
                    target.version());
            return Optional.empty();
        }
        Map<String, Integer> wanted = new HashMap<>();
        forEach(letters, removed, (rows, row) -> wanted.merge(LetterIds.of(rows, row), 1, Integer::sum));
        forEach(letters, added, (rows, row) -> wanted.merge(LetterIds.of(rows, row), -1, Integer::sum));
        wanted.values().removeIf(change -> change == 0);
        if (wanted.isEmpty()) {
            return Optional.empty();
        }
        // A letter may be listed twice, and a manifest removes all of its copies.
        Set<String> present = new HashSet<>();
        forEach(letters, letters.files(), (rows, row) -> {
            String id = LetterIds.of(rows, row);
            if (wanted.computeIfPresent(id, (same, count) -> count + 1) != null) {
                present.add(id);
            }
        });
        wanted.values().removeIf(count -> count <= 0);
        removed.addAll(letters.files());
        return Optional.of(new Manifest(copy(letters, removed, wanted.keySet()), Map.of(), present));
    }

    private static List<DataFile> copy(TableSnapshot letters, List<DataFile> files, Set<String> ids) {
        StructVector letter = new StructVector(letters.schema());
        try (TableWriter writer = new TableWriter(letters, WriteMode.LOAD, new MemoryBudget(MEMORY))) {
            forEach(letters, files, (rows, row) -> {
                if (ids.remove(LetterIds.of(rows, row))) {
                    letter.clear();
                    letter.appendSelected(rows, new int[] {row}, 0, 1);
                    writer.write(letter);
                }
            });
            return writer.flush().files();
        }
    }

    private static void forEach(TableSnapshot letters, List<DataFile> files, ObjIntConsumer<StructVector> action) {
        for (DataFile file : files) {
            try (TableReader reader = TableReader.open(letters, file)) {
                for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                    for (int row = 0; row < rows.size(); row++) {
                        action.accept(rows, row);
                    }
                }
            }
        }
    }

    private static boolean areStored(Table table, List<DataFile> files) {
        try {
            return table.storage()
                    .missing(files.stream().flatMap(DataFile::storagePaths).toList())
                    .isEmpty();
        } catch (IOException e) {
            throw table.failure(e);
        }
    }
}
