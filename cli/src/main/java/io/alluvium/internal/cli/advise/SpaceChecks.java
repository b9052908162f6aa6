package io.alluvium.internal.cli.advise;

import io.alluvium.internal.compaction.vacuum.VacuumResult;
import io.alluvium.internal.table.settings.Compression;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** What the table's storage holds, and should not. */
record SpaceChecks(Survey survey, Remedies remedies) {
    private static final double COSTLY_SHARE = 0.5;

    /** More than a random UUID takes, which no table can avoid. */
    private static final double COSTLY_BYTES_PER_ROW = 24;

    private static final long COSTLY_BYTES = 1 << 20;

    private static final double RECLAIMABLE_SHARE = 0.2;

    private static final int RECLAIMABLE_FILES = 10_000;

    Optional<Finding> unreadableFiles() {
        SortedMap<String, String> faults = new TreeMap<>(survey.sample().faults());
        faults.putAll(survey.lostFiles());
        return faults.values().stream()
                .findFirst()
                .map(first -> new Finding(
                        "unreadable-files",
                        Text.count(faults.size(), "file") + " cannot be read. " + first,
                        remedies.verify()));
    }

    Optional<Finding> costlyColumn() {
        if (survey.settings().get(Settings.COMPRESSION) == Compression.ARCHIVE
                || !survey.sample().compressed()) {
            return Optional.empty();
        }
        return survey.sample().columns().stream()
                .filter(column -> column.share() > COSTLY_SHARE
                        && column.bytesPerRow() > COSTLY_BYTES_PER_ROW
                        && column.share() * survey.snapshot().bytes() > COSTLY_BYTES)
                .findFirst()
                .map(column -> new Finding(
                        "costly-column",
                        describe(column),
                        remedies.rebuild(List.of(Settings.COMPRESSION.key() + "=archive"))));
    }

    Optional<Finding> reclaimableFiles() {
        VacuumResult unused = survey.unusedFiles();
        int files = unused.garbage().size();
        boolean matters = unused.bytes() > RECLAIMABLE_SHARE * survey.snapshot().bytes() || files > RECLAIMABLE_FILES;
        // A compaction job vacuums by itself, though only now and then.
        if (!matters || survey.tended() || files == unused.count(VacuumResult.Cause.LOG)) {
            return Optional.empty();
        }
        String evidence = "No version within " + survey.shown(Settings.VACUUM_RETENTION) + " needs "
                + Text.count(files, "file") + " of " + Text.size(unused.bytes()) + ". The live files take "
                + Text.size(survey.snapshot().bytes()) + ".";
        return Optional.of(new Finding("reclaimable-files", evidence, remedies.vacuum()));
    }

    private String describe(ColumnSample column) {
        return column.name() + " takes " + Text.percent(column.share()) + " of the table: about "
                + Text.size(Math.round(column.share() * survey.snapshot().bytes())) + ", or "
                + Text.count(Math.round(column.bytesPerRow()), "byte") + " a row as "
                + String.join(" and ", column.encodings()) + " with " + String.join(" and ", column.codecs())
                + ". 'alluvium estimate' tells beforehand what the command saves. Random values do not shrink:"
                + " ingest's --columns can leave them out.";
    }
}
