package io.alluvium.internal.compaction.policy;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.settings.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Pack: which files of one partition are joined by copying their rowgroups. */
record PackRule(Policy policy) implements Rule {
    static final Step.Kind PACK = new Step.Kind("pack", 80);

    /** What these write may be worth packing too, so they come first. */
    private static final Set<Step.Kind> AWAITED = Set.of(MergeRule.PURGE, MergeRule.MERGE, ReorderRule.REORDER);

    /** The job leaves fewer files than this alone, unless together they are no longer small. */
    private static final int MIN_FILES = 4;

    /** The rowgroups of one file. */
    private record Contents(List<Rowgroup> rowgroups) {
        DataFile file() {
            return rowgroups.get(0).files().get(0);
        }

        long size() {
            return file().size();
        }
    }

    static boolean isSmall(Policy policy, DataFile file) {
        return file.size() <= policy.targetSize() / 2;
    }

    @Override
    public Plan plan(Round round) {
        if (policy.goal().reorganizes()
                || round.planned().stream().map(Step::kind).anyMatch(AWAITED::contains)) {
            return Plan.EMPTY;
        }
        Map<String, List<Contents>> bySchema = new LinkedHashMap<>();
        for (List<Rowgroup> rowgroups :
                Pieces.byFile(round.unclustered(), rowgroup -> rowgroup.slices().get(0))) {
            Contents contents = new Contents(rowgroups);
            if (FileTags.of(contents.file()).orElse(null) instanceof FileTags.Compressed tags && isReady(contents)) {
                bySchema.computeIfAbsent(tags.schemaId(), schema -> new ArrayList<>())
                        .add(contents);
            }
        }
        return Plan.of(bySchema.values().stream()
                .flatMap(files -> bins(files).stream())
                .map(this::worthPacking)
                .filter(bin -> bin.size() > 1)
                .map(this::step)
                .toList());
    }

    /** The job does not pack a rowgroup that it will merge, since its neighbours would then be copied again. */
    private boolean isReady(Contents contents) {
        // A copy's deleted rows need a new deletion vector.
        return isSmall(policy, contents.file())
                && (contents.file().deletedRows() == 0 || policy.settings().get(Settings.DELETION_VECTORS))
                && (policy.goal() == Goal.OPTIMIZE
                        || contents.rowgroups().stream().noneMatch(new MergeRule(policy)::isUnsettled));
    }

    /** Neighbours in age go together, which keeps the files' bounds on time narrow. */
    private List<List<Contents>> bins(List<Contents> files) {
        List<List<Contents>> bins = new ArrayList<>();
        long room = -1;
        for (Contents file : files) {
            if (file.size() > room) {
                bins.add(new ArrayList<>());
                room = policy.targetSize();
            }
            bins.get(bins.size() - 1).add(file);
            room -= file.size();
        }
        return bins;
    }

    private List<Contents> worthPacking(List<Contents> bin) {
        if (policy.goal() == Goal.OPTIMIZE
                || bin.stream().mapToLong(Contents::size).sum() > policy.targetSize() / 2) {
            return bin;
        }
        List<Contents> joined = Pieces.worthJoining(bin, Contents::size);
        return joined.size() >= MIN_FILES ? joined : List.of();
    }

    private Step step(List<Contents> bin) {
        List<FileSlice> slices = bin.stream()
                .flatMap(contents -> Pieces.slices(contents.rowgroups()).stream())
                .toList();
        String reason = Words.count(bin.size(), "file") + " well below " + policy.describe(Settings.FILE_TARGET_SIZE);
        return new Step(PACK, List.of(new Target.Copy(slices)), reason);
    }
}
