package io.alluvium.internal.cli.advise;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import io.alluvium.internal.cli.advise.Survey.Sample;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.Segment;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads the footers of a bounded number of rowgroups, and remembers them for the table's next version. */
final class Sampler {
    private static final int MOST_ROWGROUPS = 128;
    private static final int FEWEST_ROWGROUPS = 16;
    private static final int MOST_SEGMENTS = 20_000;

    /** One Parquet row group. */
    record Part(String partition, long rows, List<Segment> segments) {}

    private record Place(String file, long fromRow) {
        static Place of(FileSlice slice) {
            return new Place(slice.file().id(), slice.fromRow());
        }
    }

    private final Map<Place, List<Part>> known = new ConcurrentHashMap<>();

    /** Those by whose names the known segments go. */
    private StructType knownColumns = StructType.of();

    /** A file never changes, unless it is damaged or deleted. */
    void forget() {
        known.clear();
    }

    Sample sample(TableSnapshot snapshot, RowgroupDirectory directory) {
        if (snapshot.schema().hasIds() && !snapshot.schema().equals(knownColumns)) {
            forget();
            knownColumns = snapshot.schema();
        }
        int width = Math.max(1, Leaf.all(snapshot).size());
        int limit = Ints.constrainToRange(MOST_SEGMENTS / width, FEWEST_ROWGROUPS, MOST_ROWGROUPS);
        Map<Partition, List<FileSlice>> compressed = slices(directory, true);
        List<FileSlice> chosen = choose(compressed.isEmpty() ? slices(directory, false) : compressed, limit);
        known.keySet().retainAll(chosen.stream().map(Place::of).collect(toSet()));
        int partsEach = IntMath.divide(limit, Math.max(1, chosen.size()), RoundingMode.UP);
        Map<String, String> faults = new ConcurrentHashMap<>();
        chosen.stream()
                .filter(slice -> !known.containsKey(Place.of(slice)))
                .collect(groupingBy(slice -> slice.file().id()))
                .values()
                .parallelStream()
                .forEach(slices -> read(snapshot, slices, partsEach, faults));
        List<Part> parts = chosen.stream()
                .flatMap(slice -> known.getOrDefault(Place.of(slice), List.of()).stream())
                .toList();
        return new Sample(ColumnSample.allOf(parts), parts.size(), !compressed.isEmpty(), faults);
    }

    private static Map<Partition, List<FileSlice>> slices(RowgroupDirectory directory, boolean compressed) {
        return directory.rowgroups().stream()
                .filter(rowgroup -> (rowgroup.state() == RowgroupState.COMPRESSED) == compressed)
                .flatMap(rowgroup -> rowgroup.slices().stream())
                .collect(groupingBy(slice -> slice.file().partition(), LinkedHashMap::new, Collectors.toList()));
    }

    /** Ranges are compared within a partition, so a sample takes many rowgroups from a few large ones. */
    private static List<FileSlice> choose(Map<Partition, List<FileSlice>> partitions, int limit) {
        int each = Math.max(FEWEST_ROWGROUPS, limit / Math.max(1, partitions.size()));
        return partitions.values().stream()
                .sorted(comparingInt(slices -> -slices.size()))
                .flatMap(slices -> spread(slices, each).stream())
                .limit(limit)
                .sorted(comparing(slice -> slice.file().partition()))
                .toList();
    }

    private static <T> List<T> spread(List<T> items, int most) {
        int count = Math.min(most, items.size());
        return IntStream.range(0, count)
                .mapToObj(index -> items.get((int) ((long) index * items.size() / count)))
                .toList();
    }

    /** Notes why the slices' file cannot be read, if so. Another engine's slice may hold many Parquet row groups. */
    private void read(TableSnapshot snapshot, List<FileSlice> slices, int partsEach, Map<String, String> faults) {
        DataFile file = slices.get(0).file();
        try (RowgroupFileReader reader = TableReader.openFile(snapshot, file)) {
            for (FileSlice slice : slices) {
                List<Part> parts = new ArrayList<>();
                for (int index : spread(reader.rowgroupsStartingIn(slice.fromRow(), slice.toRow()), partsEach)) {
                    List<Segment> segments = reader.segments(index, false);
                    parts.add(new Part(file.partition().toString(), reader.rowgroupRows(index), segments));
                }
                known.put(Place.of(slice), parts);
            }
        } catch (AlluviumException e) {
            faults.put(file.id(), e.problem().toString());
        } catch (IOException e) {
            throw snapshot.table().failure(e);
        }
    }
}
