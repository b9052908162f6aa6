package io.alluvium.internal.compaction.policy;

import com.google.common.collect.Lists;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.FileTags.Deltastore;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.Setting;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.write.WriteMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Move, flush and consolidate: what happens to the delta files of one partition.
 *
 * @param compressed the partition's compressed rowgroups, of which a move may take small ones along
 */
record DeltastoreRules(Policy policy, List<Rowgroup> compressed) {
    /** @param open at most one */
    Plan plan(List<Rowgroup> closed, List<Rowgroup> open) {
        List<Rowgroup> due = closed.stream().takeWhile(this::isDue).toList();
        List<Rowgroup> moved = firstPiece(due);
        boolean flush = moved.size() == closed.size() && !open.isEmpty() && isDue(open.get(0));
        List<Step> steps = new ArrayList<>();
        if (flush) {
            steps.add(flush(moved, open.get(0)));
        } else if (!moved.isEmpty()) {
            steps.add(move(moved));
        }
        List<Waiting> waiting = new ArrayList<>();
        closed.subList(due.size(), closed.size()).forEach(rowgroup -> waiting.add(waiting(rowgroup)));
        if (!flush && !open.isEmpty()) {
            waiting.add(waiting(open.get(0)));
            // A move may drop deleted rows, after which other files are open.
            if (moved.isEmpty() && !policy.goal().reorganizes()) {
                consolidate(open.get(0)).ifPresent(steps::add);
            }
        }
        return new Plan(steps, waiting);
    }

    private boolean isDue(Rowgroup rowgroup) {
        boolean open = rowgroup.state() == RowgroupState.OPEN;
        if (policy.goal() == Goal.COMPRESS_ALL || (policy.goal() == Goal.REORGANIZE && !open)) {
            return true;
        }
        if (open && policy.goal() != Goal.COMPACT) {
            return false;
        }
        // With no wait to honour, a writer's clock that runs ahead of ours holds nothing up.
        return wait(rowgroup).isZero() || !dueTime(rowgroup).isAfter(policy.now());
    }

    private Instant dueTime(Rowgroup rowgroup) {
        return rowgroup.dueTime(policy.settings());
    }

    private Duration wait(Rowgroup rowgroup) {
        return policy.settings().get(waitSetting(rowgroup));
    }

    private Setting<Duration> waitSetting(Rowgroup rowgroup) {
        return rowgroup.waitSetting(policy.settings());
    }

    private Waiting waiting(Rowgroup rowgroup) {
        String setting = policy.describe(waitSetting(rowgroup));
        String reason = rowgroup.state() == RowgroupState.CLOSED
                ? "closed, and held by " + setting
                : "open until it is full, or idle for " + setting
                        + (policy.goal() == Goal.REORGANIZE ? "; --compress-all takes it now" : "");
        return new Waiting(rowgroup.partition(), List.of(rowgroup), reason, dueTime(rowgroup));
    }

    /** A backlog is moved a piece at a time. A piece does not end where much of a file would be written back. */
    private List<Rowgroup> firstPiece(List<Rowgroup> due) {
        long bytes = 0;
        for (int count = 1; count < due.size(); count++) {
            Rowgroup rowgroup = due.get(count - 1);
            FileSlice last = last(rowgroup.slices());
            bytes += rowgroup.sizeInBytes();
            if (Pieces.isEnough(policy, (long) count * policy.maxRows(), bytes)
                    && last.file().rows() - last.toRow() < policy.maxRows()) {
                return due.subList(0, count);
            }
        }
        return due;
    }

    private Step move(List<Rowgroup> closed) {
        MergeRules merges = new MergeRules(policy);
        List<Rowgroup> along = merges.partnersOf(closed, compressed);
        List<Rowgroup> all = Stream.concat(along.stream(), closed.stream()).toList();
        List<Target> targets =
                new ArrayList<>(List.of(along.isEmpty() ? compress(closed) : merges.merged(Pieces.slices(all))));
        FileSlice last = last(last(closed).slices());
        DataFile file = last.file();
        if (last.toRow() < file.rows()) {
            long deletedBefore = targets.get(0).slices().stream()
                    .filter(slice -> slice.file().path().equals(file.path()))
                    .mapToLong(FileSlice::deletedRows)
                    .sum();
            FileSlice overflow = new FileSlice(file, last.toRow(), file.rows(), file.deletedRows() - deletedBefore);
            targets.add(new Target.DeltaFile(List.of(overflow), Deltastore.of(file)));
        }
        String merge = along.isEmpty()
                ? ""
                : ", with " + Words.count(along.size(), "small rowgroup") + " in place of the deleted rows";
        return new Step(Step.Kind.MOVE, targets, moveReason(closed) + merge);
    }

    private String moveReason(List<Rowgroup> closed) {
        String count = Words.count(closed.size(), "closed rowgroup");
        return policy.goal().reorganizes()
                ? count + ", whatever the delay"
                : count + " past " + policy.describe(Settings.COMPRESSION_DELAY);
    }

    private Target compress(List<Rowgroup> closed) {
        Transition transition = policy.goal().reorganizes() ? Transition.REORG_NORMAL : Transition.TUPLE_MOVER;
        return new Target.Rowgroups(
                Pieces.slices(closed),
                WriteMode.compress(transition, TrimReason.RESIDUAL_ROW_GROUP)
                        .closedAt(last(closed).closedTime()));
    }

    /** Closed rowgroups go in the same step, as the last of them may share a file with the open one. */
    private Step flush(List<Rowgroup> closed, Rowgroup open) {
        boolean forced = policy.goal() == Goal.COMPRESS_ALL;
        Target rest = new Target.Rowgroups(
                open.slices(),
                WriteMode.compress(forced ? Transition.REORG_FORCED : Transition.TUPLE_MOVER, TrimReason.REORG));
        String reason = forced
                ? "the open rowgroup, for --compress-all"
                : "the open rowgroup got no row for " + policy.describe(waitSetting(open));
        return closed.isEmpty()
                ? new Step(Step.Kind.FLUSH, List.of(rest), reason)
                : new Step(Step.Kind.FLUSH, List.of(compress(closed), rest), moveReason(closed) + "; " + reason);
    }

    /**
     * Joins the newest files, a generation at a time, until few enough are left. So the older and larger a file is,
     * the more seldom it is written again.
     */
    private Optional<Step> consolidate(Rowgroup open) {
        boolean optimizing = policy.goal() == Goal.OPTIMIZE;
        int limit = optimizing ? 1 : policy.settings().get(Settings.DELTASTORE_MAX_FILES);
        int files = open.slices().size();
        // A file that also fills a closed rowgroup stays as it is, since its last arrival is that one's closing time.
        List<FileSlice> whole =
                open.slices().stream().filter(FileSlice::isWholeFile).toList();
        if (files <= limit || whole.size() < 2) {
            return Optional.empty();
        }
        int first = whole.size();
        while (first > 0 && whole.size() - first <= files - limit) {
            int generation = generation(whole.get(first - 1));
            while (first > 0 && generation(whole.get(first - 1)) <= generation) {
                first--;
            }
        }
        List<FileSlice> joined = whole.subList(first, whole.size());
        Deltastore tags = Deltastore.consolidating(Lists.transform(joined, FileSlice::file));
        String reason = "the open rowgroup has " + Words.count(files, "file")
                + (optimizing ? "" : ", above " + policy.describe(Settings.DELTASTORE_MAX_FILES));
        return Optional.of(new Step(Step.Kind.CONSOLIDATE, List.of(new Target.DeltaFile(joined, tags)), reason));
    }

    private static <T> T last(List<T> items) {
        return items.get(items.size() - 1);
    }

    private static int generation(FileSlice slice) {
        return Deltastore.of(slice.file()).generation();
    }
}
