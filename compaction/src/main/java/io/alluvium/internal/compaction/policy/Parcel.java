package io.alluvium.internal.compaction.policy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Rows that a step takes all or none of: those of one file, or of one cube. */
record Parcel(List<FileSlice> slices) {
    /** Each cube, and each file that is not clustered, in the order of the rowgroups. */
    static List<Parcel> byCube(List<Rowgroup> rowgroups) {
        return group(rowgroups, file -> Cube.of(file.tags()).map(Cube::id).orElse(file.path()));
    }

    static List<Parcel> byFile(List<Rowgroup> rowgroups) {
        return group(rowgroups, DataFile::path);
    }

    static List<FileSlice> slicesOf(List<Parcel> parcels) {
        return parcels.stream().flatMap(parcel -> parcel.slices.stream()).toList();
    }

    static long liveRowsOf(List<Parcel> parcels) {
        return Pieces.liveRows(slicesOf(parcels));
    }

    /** The first, if it is a cube. */
    DataFile file() {
        return slices.get(0).file();
    }

    Optional<Cube> cube() {
        return Cube.of(file().tags());
    }

    boolean follows(Clustering clustering) {
        return cube().map(Cube::clustering).equals(Optional.of(clustering));
    }

    long liveRows() {
        return Pieces.liveRows(slices);
    }

    long bytes() {
        return slices.stream().mapToLong(FileSlice::sizeInBytes).sum();
    }

    private static List<Parcel> group(List<Rowgroup> rowgroups, Function<DataFile, String> key) {
        Map<String, List<FileSlice>> groups = Pieces.slices(rowgroups).stream()
                .collect(groupingBy(slice -> key.apply(slice.file()), LinkedHashMap::new, toList()));
        return groups.values().stream().map(Parcel::new).toList();
    }
}
