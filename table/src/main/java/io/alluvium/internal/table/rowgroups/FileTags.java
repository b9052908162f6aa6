package io.alluvium.internal.table.rowgroups;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the tags of an {@code add} action say of a file that we wrote. Times are milliseconds since the epoch. */
public sealed interface FileTags extends Serializable {
    String FORMAT_TAG = "alluvium.format";
    String FORMAT = "1";

    /** Empty for another engine's file. */
    static Optional<FileTags> of(DataFile file) {
        String format = file.tags().get(FORMAT_TAG);
        if (format == null) {
            return Optional.empty();
        }
        if (!format.equals(FORMAT)) {
            throw new AlluviumException("The file " + file.path() + " has tags of format " + format
                    + ", and this Alluvium knows only format " + FORMAT + ". Upgrade Alluvium.");
        }
        try {
            String deltastore = file.tags().get(Deltastore.TAG);
            return Optional.of(deltastore != null ? Deltastore.parse(deltastore) : Compressed.parse(file.tags()));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new AlluviumException("The file " + file.path() + " has damaged tags: " + file.tags() + ".", e);
        }
    }

    Map<String, String> toMap();

    /**
     * A delta file.
     *
     * @param order its place in its partition's deltastore: about the microsecond at which it was first written
     * @param generation how many times its rows have been consolidated
     */
    record Deltastore(long order, long firstArrival, long lastArrival, int generation) implements FileTags {
        private static final String TAG = "alluvium.deltastore";

        /** The tags of a delta file. Another engine's small file arrived when it was last modified. */
        public static Deltastore of(DataFile file) {
            long time = file.modificationTime();
            return FileTags.of(file).orElse(null) instanceof Deltastore tags
                    ? tags
                    : new Deltastore(time * 1000, time, time, 0);
        }

        /** The tags of the file that takes the place of these, in the next generation. */
        public static Deltastore consolidating(Collection<DataFile> files) {
            Deltastore all = files.stream()
                    .map(Deltastore::of)
                    .reduce((one, other) -> new Deltastore(
                            Math.min(one.order, other.order),
                            Math.min(one.firstArrival, other.firstArrival),
                            Math.max(one.lastArrival, other.lastArrival),
                            Math.max(one.generation, other.generation)))
                    .orElseThrow();
            return new Deltastore(all.order, all.firstArrival, all.lastArrival, all.generation + 1);
        }

        private static Deltastore parse(String text) {
            List<Long> parts =
                    Splitter.on(',').splitToStream(text).map(Long::valueOf).toList();
            return new Deltastore(parts.get(0), parts.get(1), parts.get(2), Math.toIntExact(parts.get(3)));
        }

        @Override
        public Map<String, String> toMap() {
            return ImmutableMap.of(
                    FORMAT_TAG, FORMAT, TAG, order + "," + firstArrival + "," + lastArrival + "," + generation);
        }
    }

    /**
     * A file of compressed rowgroups, in the order of its Parquet row groups.
     *
     * @param schemaId equal for files of one schema, whose rowgroups can share a file
     * @param cube null unless they are clustered
     * @param awaitsReordering whether they are in arrival order, and a sample promised that another would save much
     */
    record Compressed(
            List<RowgroupTag> rowgroups,
            String schemaId,
            @Nullable Cube cube,
            boolean awaitsReordering) implements FileTags {
        private static final String REORDER_TAG = "alluvium.reorder";
        private static final String SCHEMA_TAG = "alluvium.schema";
        private static final String TAG = "alluvium.rowgroups";

        public Compressed {
            rowgroups = List.copyOf(rowgroups);
        }

        public Compressed(List<RowgroupTag> rowgroups, String schemaId, @Nullable Cube cube) {
            this(rowgroups, schemaId, cube, false);
        }

        private static Compressed parse(Map<String, String> tags) {
            return new Compressed(
                    Splitter.on(';')
                            .splitToStream(tags.getOrDefault(TAG, ""))
                            .map(RowgroupTag::parse)
                            .toList(),
                    tags.getOrDefault(SCHEMA_TAG, ""),
                    Cube.of(tags).orElse(null),
                    tags.containsKey(REORDER_TAG));
        }

        @Override
        public Map<String, String> toMap() {
            ImmutableMap.Builder<String, String> tags = ImmutableMap.<String, String>builder()
                    .put(FORMAT_TAG, FORMAT)
                    .put(TAG, rowgroups.stream().map(RowgroupTag::format).collect(joining(";")))
                    .put(SCHEMA_TAG, schemaId);
            if (cube != null) {
                tags.put(Cube.TAG, cube.format());
            }
            if (awaitsReordering) {
                tags.put(REORDER_TAG, FORMAT);
            }
            return tags.buildOrThrow();
        }
    }

    /**
     * One compressed rowgroup.
     *
     * @param closedTime when it stopped taking rows, which is its creation unless it came from the deltastore
     */
    record RowgroupTag(long rows, TrimReason trimReason, Transition transition, long createdTime, long closedTime)
            implements Serializable {
        private static RowgroupTag parse(String text) {
            List<String> parts = Splitter.on(',').splitToList(text);
            return new RowgroupTag(
                    Long.parseLong(parts.get(0)),
                    TrimReason.valueOf(parts.get(1)),
                    Transition.valueOf(parts.get(2)),
                    Long.parseLong(parts.get(3)),
                    Long.parseLong(parts.get(4)));
        }

        private String format() {
            return rows + "," + trimReason + "," + transition + "," + createdTime + "," + closedTime;
        }
    }
}
