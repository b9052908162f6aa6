package io.alluvium.internal.compaction.policy;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.text.Text;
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

    static boolean isSmall(Policy policy, DataFile file) {
        return file.size() <= policy.targetSize() / 2;
    }

    @Override
    public Plan plan(Round round) {
        if (policy.goal().reorganizes()
                || round.planned().stream().map(Step::kind).anyMatch(AWAITED::contains)) {
            return Plan.EMPTY;
        }
        // The job does not pack a rowgroup that it will merge, since its neighbours would then be copied again.
        Set<String> unsettled = round.unclustered().stream()
                .filter(rowgroup -> policy.goal() != Goal.OPTIMIZE && new MergeRule(policy).isUnsettled(rowgroup))
                .map(rowgroup -> rowgroup.files().get(0).path())
                .collect(toSet());
        Map<String, List<Parcel>> bySchema = new LinkedHashMap<>();
        for (Parcel parcel : Parcel.byFile(round.unclustered())) {
            DataFile file = parcel.file();
            if (FileTags.of(file).orElse(null) instanceof FileTags.Compressed tags
                    && isReady(file)
                    && !unsettled.contains(file.path())) {
                bySchema.computeIfAbsent(tags.schemaId(), schema -> new ArrayList<>())
                        .add(parcel);
            }
        }
        // Neighbours in age go together, which keeps the files' bounds on time narrow.
        Pieces.Border full = (rows, bytes, last, next) -> bytes + next.bytes() > policy.targetSize();
        return Plan.of(bySchema.values().stream()
                .flatMap(files -> Pieces.cut(files, full).stream())
                .map(this::worthPacking)
                .filter(bin -> bin.size() > 1)
                .map(this::step)
                .toList());
    }

    private boolean isReady(DataFile file) {
        // A copy's deleted rows need a new deletion vector.
        return isSmall(policy, file)
                && (file.deletedRows() == 0 || policy.settings().get(Settings.DELETION_VECTORS));
    }

    private List<Parcel> worthPacking(List<Parcel> bin) {
        long bytes = bin.stream().mapToLong(Parcel::bytes).sum();
        if (policy.goal() == Goal.OPTIMIZE || bytes > policy.targetSize() / 2) {
            return bin;
        }
        List<Parcel> joined = Pieces.worthJoining(bin, Parcel::bytes);
        return joined.size() >= MIN_FILES ? joined : List.of();
    }

    private Step step(List<Parcel> bin) {
        String reason = Text.count(bin.size(), "file") + " well below " + policy.describe(Settings.FILE_TARGET_SIZE);
        return new Step(PACK, List.of(new Target.Copy(Parcel.slicesOf(bin))), reason);
    }
}
