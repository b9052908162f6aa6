package io.alluvium.internal.table.deadletters;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Attempt;
import io.alluvium.internal.table.commit.ConflictRule;
import io.alluvium.internal.table.commit.Operation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Applies a manifest to its dead-letter table. The files that it adds stay the manifest's, so that vacuum spares them
 * and anyone can try again after a failure.
 */
record Delivery(Manifest manifest) implements Operation {
    @Override
    public ConflictRule rule() {
        return ConflictRule.DELIVERY;
    }

    @Override
    public Actions plan(Attempt attempt) {
        Set<String> replayed = manifest.replayed();
        Notes notes = Notes.NONE.properties(manifest.properties());
        if (replayed.isEmpty()) {
            return Actions.of(manifest.added(), List.of(), notes.and(Notes.of("STREAMING UPDATE")));
        }
        TableSnapshot letters = attempt.snapshot();
        List<DataFile> touched = letters.files().stream()
                .filter(file -> holdsReplayed(letters, file))
                .toList();
        List<DataFile> added =
                new ArrayList<>(LetterIds.copy(letters, touched, id -> !replayed.contains(id), attempt.files()));
        added.addAll(manifest.added());
        return Actions.of(added, touched, notes.and(Notes.of("DELETE")).metric("numReplayedLetters", replayed.size()));
    }

    private boolean holdsReplayed(TableSnapshot letters, DataFile file) {
        Set<String> ids = new HashSet<>();
        LetterIds.forEach(letters, List.of(file), ids::add);
        return ids.stream().anyMatch(manifest.replayed()::contains);
    }
}
