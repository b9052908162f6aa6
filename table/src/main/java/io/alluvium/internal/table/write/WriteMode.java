package io.alluvium.internal.table.write;

import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.Compression;
import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Why rows are written, which decides whether they are compressed and how their files are tagged. */
public sealed interface WriteMode extends Serializable {
    WriteMode STREAMING = Arriving.STREAMING;
    WriteMode LOAD = Arriving.LOAD;

    /** Compresses every row, however few. */
    static Compress compress(Transition transition, TrimReason remnantReason) {
        return new Compress(transition, remnantReason, null, null, null);
    }

    /** New rows: compressed from {@code rowgroup.bulk-min-rows} on. */
    enum Arriving implements WriteMode {
        /** With a compression delay, nothing is compressed. */
        STREAMING,
        LOAD
    }

    /**
     * @param closedTime when the rowgroup closed in the deltastore; null for now
     * @param compression null for the table's setting
     * @param cube the one that the rowgroups belong to, if the rows come in its order
     */
    record Compress(
            Transition transition,
            TrimReason remnantReason,
            @Nullable Instant closedTime,
            @Nullable Compression compression,
            @Nullable Cube cube)
            implements WriteMode {
        public Compress closedAt(@Nullable Instant time) {
            return new Compress(transition, remnantReason, time, compression, cube);
        }

        public Compress with(@Nullable Compression level) {
            return new Compress(transition, remnantReason, closedTime, level, cube);
        }

        public Compress within(@Nullable Cube newCube) {
            return new Compress(transition, remnantReason, closedTime, compression, newCube);
        }
    }

    /** Writes one delta file per partition, with these tags. */
    record Deltastore(FileTags.Deltastore tags) implements WriteMode {}
}
