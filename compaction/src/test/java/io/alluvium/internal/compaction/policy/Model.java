package io.alluvium.internal.compaction.policy;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.FileTags.Deltastore;
import io.alluvium.internal.table.rowgroups.FileTags.RowgroupTag;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.NamedColumns;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.text.Durations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/** A table that exists only as log entries, on which the policy's forecast stands in for the rewriters. */
final class Model {
    static final int FULL = 1 << 20;
    private static final int BYTES_PER_ROW = 20;

    Instant now = Instant.parse("2026-03-01T00:00:00Z");
    List<DataFile> files = new ArrayList<>();
    private final Map<String, String> settings = new HashMap<>();
    private final Map<String, RoaringBitmap> deletes = new HashMap<>();
    private long order;

    Model(String... pairs) {
        set(pairs);
    }

    void set(String... pairs) {
        settings.putAll(Tables.settings(pairs));
    }

    Settings settings() {
        return Settings.parse(settings);
    }

    void advance(String duration) {
        now = now.plus(Durations.parse(duration));
    }

    void delta(long rows) {
        add(rows, new Deltastore(order++, now.toEpochMilli(), now.toEpochMilli(), 0).toMap());
    }

    void compressed(long rows) {
        compressed(rows, rows == maxRows() ? TrimReason.NO_TRIM : TrimReason.BULKLOAD, "a");
    }

    void compressed(long rows, TrimReason reason, String schema) {
        RowgroupTag tag = new RowgroupTag(rows, reason, Transition.BULKLOAD, now.toEpochMilli(), now.toEpochMilli());
        add(rows, new FileTags.Compressed(List.of(tag), schema, null).toMap());
    }

    void foreign(long rows) {
        add(rows, Map.of());
    }

    void delete(int index, long from, long to) {
        DataFile file = files.get(index);
        RoaringBitmap rows = RoaringBitmap.or(deletes(file), RoaringBitmap.bitmapOfRange(from, to));
        deletes.put(file.id(), rows);
        files.set(index, file.withDeletionVector(new DeletionVector("i", "", null, 0, rows.getLongCardinality())));
    }

    Plan round(Goal goal) {
        return policy(goal).plan(directory(), Set.of());
    }

    Plan run(Goal goal) {
        Forecast forecast = new Forecast(policy(goal), files, this::deletes);
        Plan plan = forecast.planAll();
        files = new ArrayList<>(forecast.files());
        files.forEach(file -> deletes.put(file.id(), forecast.deletes(file)));
        return plan;
    }

    List<Rowgroup> rowgroups(RowgroupState state) {
        return directory().rowgroups().stream()
                .filter(rowgroup -> rowgroup.state() == state)
                .toList();
    }

    List<Long> rows(RowgroupState state) {
        return rowgroups(state).stream().map(Rowgroup::totalRows).toList();
    }

    long liveRows() {
        return files.stream().mapToLong(DataFile::liveRows).sum();
    }

    long deltaFiles() {
        return files.stream()
                .filter(file -> FileTags.of(file).orElse(null) instanceof Deltastore)
                .count();
    }

    int maxRows() {
        return settings().get(Settings.ROWGROUP_MAX_ROWS);
    }

    private Policy policy(Goal goal) {
        Optional<Clustering> clustering = Optional.of(NamedColumns.paths(settings(), Settings.CLUSTER_BY))
                .filter(columns -> !columns.isEmpty())
                .map(columns -> new Clustering(Clustering.Curve.HILBERT, columns));
        return new Policy(goal, settings(), clustering, now, Policy.RULES);
    }

    private RowgroupDirectory directory() {
        return RowgroupDirectory.of(files, settings(), this::deletes);
    }

    private RoaringBitmap deletes(DataFile file) {
        return deletes.getOrDefault(file.id(), new RoaringBitmap());
    }

    private void add(long rows, Map<String, String> tags) {
        files.add(new DataFile(
                "file-" + order++, Partition.NONE, rows * BYTES_PER_ROW, now.toEpochMilli(), rows, null, tags, null));
    }
}
