package io.alluvium.internal.compaction.policy;

import static java.util.Comparator.comparing;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.FileTags.RowgroupTag;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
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
        long rows = Pieces.liveRows(target.slices());
        if (target instanceof Target.Rowgroups compressed) {
            compress(target, compressed.mode(), rows);
        } else if (target instanceof Target.Sorted sorted) {
            compress(target, sorted.mode(), rows);
        } else if (target instanceof Target.Separate separate) {
            target.slices().forEach(slice -> compress(target, separate.mode(), slice.rows() - slice.deletedRows()));
        } else if (target instanceof Target.DeltaFile delta && rows > 0) {
            add(target, rows, delta.tags(), new RoaringBitmap());
        } else if (target instanceof Target.Copy) {
            copy(target);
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
            List<RowgroupTag> tags = Collections.nCopies((int) Math.min(left, perFile), full);
            add(
                    target,
                    (long) tags.size() * maxRows,
                    new FileTags.Compressed(tags, newestSchemaId, mode.cube()),
                    new RoaringBitmap());
        }
        if (rows % maxRows > 0) {
            RowgroupTag remnant = new RowgroupTag(rows % maxRows, mode.remnantReason(), transition, now, now);
            add(
                    target,
                    remnant.rows(),
                    new FileTags.Compressed(List.of(remnant), newestSchemaId, mode.cube()),
                    new RoaringBitmap());
        }
    }

    private static long bytes(Target target, long rows) {
        double bytes =
                target.slices().stream().mapToLong(FileSlice::sizeInBytes).sum();
        return (long) Math.ceil(bytes
                * rows
                / target.slices().stream().mapToLong(FileSlice::rows).sum());
    }

    private void copy(Target target) {
        List<RowgroupTag> tags = new ArrayList<>();
        RoaringBitmap deleted = new RoaringBitmap();
        String schemaId = "";
        long rows = 0;
        for (FileSlice slice : target.slices()) {
            FileTags.Compressed source =
                    (FileTags.Compressed) FileTags.of(slice.file()).orElseThrow();
            schemaId = source.schemaId();
            tags.add(source.rowgroups().get(Target.Copy.rowgroupIndex(slice)));
            RoaringBitmap within = deletes(slice.file()).selectRange(slice.fromRow(), slice.toRow());
            deleted.or(RoaringBitmap.addOffset(within, rows - slice.fromRow()));
            rows += slice.rows();
        }
        Cube cube = Cube.of(target.slices().get(0).file()).orElse(null);
        add(target, rows, new FileTags.Compressed(tags, schemaId, cube), deleted);
    }

    private void add(Target target, long rows, FileTags tags, RoaringBitmap deleted) {
        String path = "forecast-" + UUID.randomUUID();
        files.put(
                path,
                new DataFile(
                        path,
                        target.slices().get(0).file().partition(),
                        bytes(target, rows),
                        policy.now().toEpochMilli(),
                        rows,
                        null,
                        tags.toMap(),
                        deleted.isEmpty()
                                ? null
                                : new DeletionVector("i", path, null, 0, deleted.getLongCardinality())));
        written.add(path);
        copiedDeletes.put(path, deleted);
    }
}
