package io.alluvium.internal.compaction.policy;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.FileTags.RowgroupTag;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.write.RowgroupPacker;
import io.alluvium.internal.table.write.WriteMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** The files that a table would have after some steps, worked out from the log alone. Sizes are estimates. */
public final class Forecast {
    private final Map<String, DataFile> files = new LinkedHashMap<>();
    private final Set<String> written = new HashSet<>();
    private final Map<String, RoaringBitmap> copiedDeletes = new HashMap<>();
    private final Function<DataFile, RoaringBitmap> storedDeletes;
    private final Policy policy;
    private final String newestSchemaId;

    public Forecast(Policy policy, Collection<DataFile> files, Function<DataFile, RoaringBitmap> deleteBitmaps) {
        this.policy = policy;
        files.forEach(file -> this.files.put(file.id(), file));
        storedDeletes = deleteBitmaps;
        newestSchemaId = files.stream()
                .sorted(comparing(DataFile::modificationTime))
                .map(file -> FileTags.of(file).orElse(null) instanceof FileTags.Compressed tags ? tags.schemaId() : "")
                .reduce("", (older, newer) -> newer.isEmpty() ? older : newer);
    }

    /** The steps of every round until nothing is due, and what then still waits. */
    public Plan planAll() {
        List<Step> steps = new ArrayList<>();
        while (true) {
            Plan round = policy.plan(directory(), written);
            if (round.steps().isEmpty()) {
                return new Plan(steps, round.waiting());
            }
            steps.addAll(round.steps());
            for (Step step : round.steps()) {
                step.targets().forEach(this::write);
                step.inputs().forEach(input -> files.remove(input.id()));
            }
        }
    }

    List<DataFile> files() {
        return List.copyOf(files.values());
    }

    RowgroupDirectory directory() {
        return RowgroupDirectory.of(files.values(), policy.settings(), this::deletes);
    }

    RoaringBitmap deletes(DataFile file) {
        RoaringBitmap copied = copiedDeletes.get(file.id());
        return copied != null ? copied : file.deletedRows() == 0 ? new RoaringBitmap() : storedDeletes.apply(file);
    }

    private void write(Target target) {
        if (target instanceof Target.Copy) {
            copy(target);
        } else if (target instanceof Target.Encode encode) {
            encode(encode);
        }
    }

    private void encode(Target.Encode target) {
        if (target.mode() instanceof WriteMode.Compress mode) {
            int joined = target.layout() == Target.Layout.SEPARATE
                    ? 1
                    : target.slices().size();
            Lists.partition(target.slices(), joined).forEach(slices -> compress(target, mode, Pieces.liveRows(slices)));
        } else if (target.mode() instanceof WriteMode.Deltastore mode && target.liveRows() > 0) {
            add(target, target.liveRows(), mode.tags(), new RoaringBitmap());
        }
    }

    /** As the writer does it: full rowgroups share files up to the target size, and a remnant gets its own. */
    private void compress(Target target, WriteMode.Compress mode, long rows) {
        long now = policy.now().toEpochMilli();
        int maxRows = policy.maxRows();
        Transition transition = mode.transition();
        RowgroupTag full = new RowgroupTag(maxRows, TrimReason.NO_TRIM, transition, now, now);
        long perFile = Math.max(1, policy.targetSize() / Math.max(1, bytes(target, maxRows)));
        for (long left = rows / maxRows; left > 0; left -= perFile) {
            add(target, mode, Collections.nCopies((int) Math.min(left, perFile), full));
        }
        if (rows % maxRows > 0) {
            add(target, mode, List.of(new RowgroupTag(rows % maxRows, mode.remnantReason(), transition, now, now)));
        }
    }

    private void add(Target target, WriteMode.Compress mode, List<RowgroupTag> rowgroups) {
        long rows = rowgroups.stream().mapToLong(RowgroupTag::rows).sum();
        add(target, rows, new FileTags.Compressed(rowgroups, newestSchemaId, mode.cube()), new RoaringBitmap());
    }

    private static long bytes(Target target, long rows) {
        long stored = target.slices().stream().mapToLong(FileSlice::rows).sum();
        return (long) Math.ceil((double) new Parcel(target.slices()).bytes() * rows / stored);
    }

    private void copy(Target target) {
        RoaringBitmap deleted = new RoaringBitmap();
        long rows = 0;
        for (FileSlice slice : target.slices()) {
            RoaringBitmap within = deletes(slice.file()).selectRange(slice.fromRow(), slice.toRow());
            deleted.or(RoaringBitmap.addOffset(within, rows - slice.fromRow()));
            rows += slice.rows();
        }
        add(target, rows, RowgroupPacker.packedTags(target.slices()), deleted);
    }

    private void add(Target target, long rows, FileTags tags, RoaringBitmap deleted) {
        String path = "forecast-" + UUID.randomUUID();
        Partition partition = target.slices().get(0).file().partition();
        long now = policy.now().toEpochMilli();
        DeletionVector vector =
                deleted.isEmpty() ? null : new DeletionVector("i", path, null, 0, deleted.getLongCardinality());
        files.put(path, new DataFile(path, partition, bytes(target, rows), now, rows, null, tags.toMap(), vector));
        written.add(path);
        copiedDeletes.put(path, deleted);
    }
}
