package io.alluvium.internal.cli.advise;

import com.google.common.collect.Lists;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Delta files that a compaction job would have compressed or joined by now. */
record DeltastoreChecks(Survey survey, Remedies remedies) {
    /** Times {@code deltastore.max-files}, which a table passes between any two passes. */
    private static final int TOLERATED_EXCESS = 2;

    Optional<Finding> stalledMover() {
        List<Rowgroup> late = deltastore().filter(this::isLate).toList();
        if (late.isEmpty()) {
            return Optional.empty();
        }
        Instant first = Collections.min(Lists.transform(late, this::dueTime));
        String cause = remedies.isPaused()
                ? "Compaction is paused."
                : survey.tended() ? "Compaction runs, but is behind." : "No compaction job seems to run.";
        String evidence = "The tuple mover is " + Text.roughly(Duration.between(first, survey.now())) + " late for "
                + Text.count(late.size(), "rowgroup") + " of "
                + Text.count(late.stream().mapToLong(Rowgroup::liveRows).sum(), "row") + ". " + cause;
        return Optional.of(new Finding("stalled-mover", evidence, remedies.compact()));
    }

    Optional<Finding> smallFiles() {
        long limit = (long) TOLERATED_EXCESS * survey.settings().get(Settings.DELTASTORE_MAX_FILES);
        // The files of a closed rowgroup that waits out its delay are not joined.
        List<DataFile> files = deltastore()
                .filter(rowgroup -> rowgroup.state() == RowgroupState.OPEN
                        || !dueTime(rowgroup).isAfter(survey.now()))
                .filter(rowgroup ->
                        rowgroup.files().stream().filter(survey::isNeglected).count() > limit)
                .flatMap(rowgroup -> rowgroup.files().stream())
                .distinct()
                .toList();
        if (files.isEmpty()) {
            return Optional.empty();
        }
        String evidence = Text.count(files.size(), "file") + " hold "
                + Text.count(files.stream().mapToLong(DataFile::liveRows).sum() / files.size(), "row")
                + " on average, and a query opens every one. Compaction keeps a partition to "
                + survey.shown(Settings.DELTASTORE_MAX_FILES) + ".";
        return Optional.of(new Finding("small-files", evidence, remedies.compact()));
    }

    private boolean isLate(Rowgroup rowgroup) {
        // A table at rest loses little by one small file, or by another engine's few.
        long ours = rowgroup.files().stream()
                .flatMap(file -> FileTags.of(file).stream())
                .count();
        boolean matters = rowgroup.state() == RowgroupState.CLOSED || ours > 1;
        return matters && dueTime(rowgroup).isBefore(remedies.isPaused() ? survey.now() : survey.overdue());
    }

    private Instant dueTime(Rowgroup rowgroup) {
        return rowgroup.dueTime(survey.settings());
    }

    private Stream<Rowgroup> deltastore() {
        return survey.directory().rowgroups().stream().filter(rowgroup -> rowgroup.state() != RowgroupState.COMPRESSED);
    }
}
