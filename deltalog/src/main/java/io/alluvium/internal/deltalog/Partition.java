package io.alluvium.internal.deltalog;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One partition of a table: its value in each partition column, as the log spells it. Delta reads "" as null. */
public record Partition(Map<String, @Nullable String> values) implements Serializable, Comparable<Partition> {
    /** The only partition of a table without partition columns. */
    public static final Partition NONE = new Partition(Map.of());

    private static final Escaper ESCAPER = new PercentEscaper("-_.", false);
    private static final int MAX_FOLDER_NAME = 255;

    public Partition {
        Map<String, @Nullable String> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.forEach((column, value) -> copy.put(column, Strings.emptyToNull(value)));
        values = Collections.unmodifiableMap(copy);
    }

    /**
     * The folder for this partition's files, with a closing slash unless it is the table's own. A name that is too
     * long for a file system is cut; the log holds the whole value.
     */
    public String folder(List<String> columns) {
        StringBuilder folder = new StringBuilder();
        for (String column : columns) {
            String value = values.get(column);
            String name = ESCAPER.escape(column) + "="
                    + (value == null ? "__HIVE_DEFAULT_PARTITION__" : ESCAPER.escape(value));
            folder.append(Ascii.truncate(name, MAX_FOLDER_NAME, "").replaceFirst("%.?$", ""))
                    .append('/');
        }
        return folder.toString();
    }

    @Override
    public int compareTo(Partition other) {
        int byName = toString().compareTo(other.toString());
        return byName != 0
                ? byName
                : folder(List.copyOf(values.keySet())).compareTo(other.folder(List.copyOf(other.values.keySet())));
    }

    /** Such as {@code day=2026-03-01/region=eu}, and empty for {@link #NONE}. */
    @Override
    public String toString() {
        return values.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .collect(joining("/"));
    }
}
