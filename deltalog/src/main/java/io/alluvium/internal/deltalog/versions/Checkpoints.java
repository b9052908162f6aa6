package io.alluvium.internal.deltalog.versions;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.storage.Storage;
import io.alluvium.internal.storage.StoredFile;
import io.alluvium.internal.storage.StreamOutputFile;
import io.alluvium.internal.table.settings.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Reads a log's checkpoints, and writes them: whole in memory first, so that a partial one is never published. */
final class Checkpoints {
    private static final String POINTER = DeltaLog.FOLDER + "/_last_checkpoint";
    private static final int ACTIONS_PER_ROWGROUP = 50_000;
    private static final int ACTIONS_PER_COMMIT = 100;
    static final int LONGEST_DEFAULT_INTERVAL = 100;

    private final Storage storage;
    private final AtomicLong latestKnown = new AtomicLong();

    Checkpoints(Storage storage) {
        this.storage = storage;
    }

    /** Counts from the last checkpoint that exists, so one that a crash left out is made up for at once. */
    boolean isDue(LogState state) throws IOException {
        Settings settings = state.metadata().settings();
        int interval = settings.get(Settings.CHECKPOINT_INTERVAL);
        if (!settings.isSet(Settings.CHECKPOINT_INTERVAL)) {
            // A checkpoint costs as much as it has actions, so this keeps its cost per commit level.
            interval =
                    Ints.constrainToRange(state.actionCount() / ACTIONS_PER_COMMIT, interval, LONGEST_DEFAULT_INTERVAL);
        }
        return state.version() - latestKnown.get() >= interval && state.version() - readPointer() >= interval;
    }

    void write(LogState state, List<Tombstone> tombstones) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        long actions = 0;
        try (RowgroupFileWriter writer =
                new RowgroupFileWriter(new StreamOutputFile(bytes), ActionRows.SCHEMA, WriteOptions.DELTASTORE)) {
            StructVector rows = new StructVector(ActionRows.SCHEMA);
            for (Iterator<JsonNode> all =
                            state.asCheckpoint(tombstones).actions().iterator();
                    all.hasNext();
                    actions++) {
                ActionRows.append(rows, all.next());
                if (rows.size() == ACTIONS_PER_ROWGROUP || !all.hasNext()) {
                    writer.write(rows, 0, rows.size());
                    rows.clear();
                }
            }
            writer.finish();
        }
        storage.createIfAbsent(DeltaLog.path(state.version(), ".checkpoint.parquet"), bytes.toByteArray());
        if (readPointer() <= state.version()) {
            JsonNode pointer = Json.object().put("version", state.version()).put("size", actions);
            storage.replace(POINTER, Json.MAPPER.writeValueAsBytes(pointer));
        }
        latestKnown.accumulateAndGet(state.version(), Math::max);
    }

    /**
     * Gives a replay the checkpoint's actions, or throws and gives it none.
     *
     * @param allTombstones otherwise those of a large checkpoint are only counted, as no state would hold them
     */
    void replay(long version, long time, List<StoredFile> parts, boolean allTombstones, LogState.Replay replay)
            throws IOException {
        LogEntry.Parser entry = new LogEntry.Parser();
        long unread = 0;
        for (StoredFile part : parts) {
            try (RowgroupFileReader file = RowgroupFileReader.open(storage.open(part.path()))) {
                boolean whole = allTombstones || file.rows() <= LogState.MAX_HELD_TOMBSTONES;
                long blank = read(file, whole ? ActionRows.SCHEMA : ActionRows.WITHOUT_REMOVALS, entry);
                unread += whole ? 0 : blank;
                if (entry.lacksStatistics()) {
                    entry.addStatistics(ParsedStatistics.read(file));
                }
            }
        }
        replay.applyCheckpoint(entry.finish(version, time), unread);
    }

    /** Returns the number of rows that hold none of these kinds of action. */
    private static long read(RowgroupFileReader file, StructType kinds, LogEntry.Parser entry) throws IOException {
        long blank = 0;
        for (int index = 0; index < file.rowgroupCount(); index++) {
            RowgroupReader rowgroup = file.read(index, kinds);
            for (StructVector rows = rowgroup.next(); rows != null; rows = rowgroup.next()) {
                for (int row = 0; row < rows.size(); row++) {
                    JsonNode action = ActionRows.get(rows, row);
                    blank += action.isEmpty() ? 1 : 0;
                    entry.add(action);
                }
            }
        }
        return blank;
    }

    long latestKnown() {
        return latestKnown.get();
    }

    /** Forgets what it knew of a log that has been replaced. */
    void reset() {
        latestKnown.set(0);
    }

    /** The pointer is a hint, and may be absent, torn or out of date. */
    long readPointer() throws IOException {
        try {
            long version =
                    Json.MAPPER.readTree(storage.read(POINTER)).path("version").asLong();
            latestKnown.accumulateAndGet(version, Math::max);
            return version;
        } catch (NoSuchFileException | JacksonException e) {
            return 0;
        }
    }
}
