package io.alluvium.internal.compaction.policy;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.FileTags.Deltastore;
import io.alluvium.internal.table.rowgroups.FileTags.RowgroupTag;
import io.alluvium.internal.table.write.WriteMode;
import java.io.Serializable;
import java.util.List;

/** One thing that a step writes: the rows of some slices. */
public sealed interface Target extends Serializable {
    List<FileSlice> slices();

    default long liveRows() {
        return Pieces.liveRows(slices());
    }

    /** The live rows, as full rowgroups and at most one remnant, whose trim reason the mode gives. */
    record Rowgroups(List<FileSlice> slices, WriteMode.Compress mode) implements Target {
        public Rowgroups {
            slices = List.copyOf(slices);
        }
    }

    /** As {@link Rowgroups}, but sorted into the new cube that the mode names. */
    record Sorted(List<FileSlice> slices, WriteMode.Compress mode) implements Target {
        public Sorted {
            slices = List.copyOf(slices);
        }

        /** The cube is named after its input, which no other live cube can have had. */
        static Sorted by(Clustering clustering, List<FileSlice> slices, WriteMode.Compress mode) {
            Hasher id = Hashing.farmHashFingerprint64().newHasher();
            slices.forEach(slice -> id.putUnencodedChars(slice.file().id()).putLong(slice.fromRow()));
            return new Sorted(slices, mode.within(new Cube(clustering, id.hash().toString())));
        }

        public Clustering clustering() {
            return requireNonNull(mode.cube()).clustering();
        }
    }

    /** The live rows of each slice as a rowgroup of their own, which so keeps its bounds and its place in a cube. */
    record Separate(List<FileSlice> slices, WriteMode.Compress mode) implements Target {
        public Separate {
            slices = List.copyOf(slices);
        }
    }

    /** The live rows, as one delta file. */
    record DeltaFile(List<FileSlice> slices, Deltastore tags) implements Target {
        public DeltaFile {
            slices = List.copyOf(slices);
        }
    }

    /** Whole rowgroups of one schema, copied into one file as bytes. Deleted rows go along, and stay deleted. */
    record Copy(List<FileSlice> slices) implements Target {
        public Copy {
            slices = List.copyOf(slices);
        }

        /** Which of its file's rowgroups a slice is. */
        static int rowgroupIndex(FileSlice slice) {
            List<RowgroupTag> rowgroups =
                    ((FileTags.Compressed) FileTags.of(slice.file()).orElseThrow()).rowgroups();
            int index = 0;
            for (long row = 0; row < slice.fromRow(); index++) {
                row += rowgroups.get(index).rows();
            }
            return index;
        }
    }
}
