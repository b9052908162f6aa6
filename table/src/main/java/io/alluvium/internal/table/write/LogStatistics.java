package io.alluvium.internal.table.write;

import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoUnit.MILLIS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Utf8;
import io.alluvium.internal.columnar.parquet.ColumnStatistics;
import io.alluvium.internal.columnar.parquet.FileStatistics;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.settings.NamedColumns;
import io.alluvium.internal.table.settings.Settings;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A file's statistics as the log holds them. A bound may be loose or absent, but never wrong for any reader, because
 * a wrong one silently loses rows from queries.
 */
final class LogStatistics {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

    /** A footer cuts strings at 64 bytes, less a character or two. */
    private static final int SURELY_UNCUT_BYTES = 56;

    private LogStatistics() {}

    static String toJson(FileStatistics file, TableSnapshot table, Optional<Cube> cube) {
        ObjectNode json = Json.object().put("numRecords", file.rows());
        ObjectNode minima = json.putObject("minValues");
        ObjectNode maxima = json.putObject("maxValues");
        ObjectNode nulls = json.putObject("nullCount");
        for (ColumnStatistics column : chosen(file, table, cube)) {
            List<String> path = file.schema().physicalPath(column.path());
            JsonNode min = bound(column.min(), false);
            JsonNode max = bound(column.max(), true);
            // Some readers take a lone bound for a column of nulls.
            if (min != null && max != null && !column.hasNaN()) {
                put(minima, path, min);
                put(maxima, path, max);
                if (mayBeLoose(column.min()) || mayBeLoose(column.max())) {
                    json.put("tightBounds", false);
                }
            }
            if (column.nullCount() >= 0) {
                put(nulls, path, NODES.numberNode(column.nullCount()));
            }
        }
        return Json.write(json);
    }

    private static List<ColumnStatistics> chosen(FileStatistics file, TableSnapshot table, Optional<Cube> cube) {
        List<String> named = new ArrayList<>(NamedColumns.paths(table.settings(), Settings.STATS_COLUMNS));
        int leading = named.isEmpty() ? table.settings().get(Settings.INDEXED_COLUMNS) : 0;
        PrimaryKey key = table.primaryKey();
        named.addAll(key.columns());
        named.addAll(NamedColumns.paths(table.settings(), Settings.CLUSTER_BY));
        // The file may have been begun under other names.
        named.replaceAll(name -> NamedColumns.physical(table.schema(), name));
        cube.ifPresent(clustered -> named.addAll(clustered.clustering().columns()));
        List<ColumnStatistics> columns = file.columns();
        List<ColumnStatistics> chosen = new ArrayList<>();
        for (int index = 0; index < columns.size(); index++) {
            String path = String.join(
                                    ".",
                                    file.schema()
                                            .physicalPath(columns.get(index).path()))
                            .toLowerCase(Locale.ROOT)
                    + ".";
            if (leading < 0
                    || index < leading
                    || named.stream().anyMatch(name -> path.startsWith(name.toLowerCase(Locale.ROOT) + "."))) {
                chosen.add(columns.get(index));
            }
        }
        return chosen;
    }

    /** Whether the logged bound may be a value that no row has: a cut string, a rounded time or a signed zero. */
    private static boolean mayBeLoose(@Nullable Object value) {
        if (value instanceof String text) {
            return Utf8.encodedLength(text) > SURELY_UNCUT_BYTES;
        }
        if (value instanceof TemporalAccessor time) {
            return time.isSupported(NANO_OF_SECOND) && time.get(NANO_OF_SECOND) % 1_000_000 != 0;
        }
        return (value instanceof Float || value instanceof Double) && ((Number) value).doubleValue() == 0;
    }

    /** Null where JSON or some reader has no safe spelling. */
    private static @Nullable JsonNode bound(@Nullable Object value, boolean upper) {
        if (value instanceof String text) {
            return NODES.textNode(text);
        }
        if (value instanceof BigDecimal decimal) {
            return DecimalNode.valueOf(decimal);
        }
        if (value instanceof Float || value instanceof Double) {
            // A float is spelt as the double that equals it, so the bound outlives a widening of its column.
            double number = ((Number) value).doubleValue();
            return !Double.isFinite(number) ? null : NODES.numberNode(number != 0 ? number : upper ? 0.0 : -0.0);
        }
        if (value instanceof Number number) {
            return NODES.numberNode(number.longValue());
        }
        if (value instanceof LocalDate date) {
            return hasFourDigitYear(date) ? NODES.textNode(date.toString()) : null;
        }
        if (value instanceof Instant instant) {
            return time(LocalDateTime.ofInstant(instant, UTC), upper, "Z");
        }
        return value instanceof LocalDateTime local ? time(local, upper, "") : null;
    }

    /** The log keeps milliseconds, and not every reader allows for a maximum that was cut to them. */
    private static @Nullable JsonNode time(LocalDateTime time, boolean upper, String zone) {
        LocalDateTime rounded = (upper ? time.plusNanos(999_999) : time).truncatedTo(MILLIS);
        return hasFourDigitYear(rounded.toLocalDate()) ? NODES.textNode(TIME.format(rounded) + zone) : null;
    }

    private static boolean hasFourDigitYear(LocalDate date) {
        return date.getYear() >= 1 && date.getYear() <= 9999;
    }

    private static void put(ObjectNode section, List<String> path, JsonNode value) {
        ObjectNode parent = section;
        for (String name : path.subList(0, path.size() - 1)) {
            parent = parent.withObjectProperty(name);
        }
        parent.set(path.get(path.size() - 1), value);
    }
}
