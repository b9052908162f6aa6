package io.alluvium.internal.compaction.policy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that a sort takes all or none of: a cube, or one file that is not clustered. */
record Parcel(@Nullable Cube cube, List<FileSlice> slices) {
    /** In the order of the rowgroups. */
    static List<Parcel> of(List<Rowgroup> rowgroups) {
        return Pieces.slices(rowgroups).stream()
                .collect(groupingBy(
                        slice -> Cube.of(slice.file().tags())
                                .map(Cube::id)
                                .orElse(slice.file().path()),
                        LinkedHashMap::new,
                        toList()))
                .values()
                .stream()
                .map(slices -> new Parcel(Cube.of(slices.get(0).file()).orElse(null), slices))
                .toList();
    }

    boolean follows(Clustering clustering) {
        return cube != null && cube.clustering().equals(clustering);
    }

    long liveRows() {
        return Pieces.liveRows(slices);
    }

    long bytes() {
        return slices.stream().mapToLong(FileSlice::sizeInBytes).sum();
    }
}
