package io.alluvium.internal.table.deadletters;

import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds the dead letters that a pipeline has committed to, and that are not where its table looks for them. */
record MissingLetters(Places places) {
    /** A message for each place. */
    List<String> find() {
        List<TableLocation> known = places.all();
        List<String> messages = new ArrayList<>();
        List<TableLocation> former = places.formerAddresses().stream()
                .filter(address -> known.stream().noneMatch(place -> Places.isSame(place, address)))
                .toList();
        for (TableLocation place : known) {
            if (getsLetters(place)
                    && places.decided(place) > 0
                    && places.find(place).isEmpty()) {
                boolean moved = Places.isSame(place, places.usual()) && !former.isEmpty();
                messages.add(absent(moved ? former.get(0) : place, place));
            }
        }
        if (messages.isEmpty()) {
            former.stream()
                    .filter(address -> wasLeftBehind(address, known))
                    .forEach(
                            address -> messages.add(
                                    "Earlier"
                                            + " dead letters of "
                                            + main().table().location() + " are missing: they stayed at " + address
                                            + " when the table was moved. Name that place once with ingest's --dead-letters, or delete it."));
        }
        return messages;
    }

    private String absent(TableLocation was, TableLocation expected) {
        return "The dead letters of " + main().table().location() + " are missing: "
                + (was.equals(expected)
                        ? "there is no table at " + expected + ". Move them there"
                        : "they were at " + was + ". Move them to " + expected)
                + ", or say where they are with ingest's --dead-letters. If they were deleted on purpose, the next"
                + " bad message starts a new table.";
    }

    /** A place that has been given up may be deleted without more ado. */
    private boolean getsLetters(TableLocation place) {
        TableLocation chosen = places.chosen();
        String address = chosen.uri().toString();
        int topic = address.indexOf(DeadLetters.ESCAPED_TOPIC);
        return topic < 0
                ? Places.isSame(place, chosen)
                : place.uri().toString().startsWith(address.substring(0, topic));
    }

    /** A table has no credentials for a store that it has left, so only its own is asked. */
    private boolean wasLeftBehind(TableLocation address, List<TableLocation> known) {
        TableLocation here = main().table().location();
        if (!address.uri().getScheme().equals(here.uri().getScheme())
                || !Objects.equals(address.uri().getAuthority(), here.uri().getAuthority())) {
            return false;
        }
        TableSnapshot letters = places.find(address).map(Table::snapshot).orElse(null);
        return letters != null
                && letters.liveRows() > 0
                && Ledger.hasAdded(places.progress(), letters)
                && known.stream()
                        .map(places::find)
                        .flatMap(Optional::stream)
                        .noneMatch(copy -> copy.snapshot().tableId().equals(letters.tableId()));
    }

    private TableSnapshot main() {
        return places.progress().snapshot();
    }
}
