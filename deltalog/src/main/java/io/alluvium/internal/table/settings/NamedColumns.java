package io.alluvium.internal.table.settings;

import io.alluvium.internal.columnar.parquet.BloomFilter;
import io.alluvium.internal.columnar.sort.SortKey;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings that name columns, or fields of structs as {@code address.city}. */
public final class NamedColumns {
    public static final List<Setting<List<String>>> SETTINGS =
            List.of(Settings.STATS_COLUMNS, Settings.BLOOM_COLUMNS, Settings.CLUSTER_BY);

    /** With more, a curve is cut so seldom along each that no rowgroup is skipped. */
    public static final int MAX_CLUSTERING_COLUMNS = 8;

    private NamedColumns() {}

    /** The dotted paths, without the backticks in which Spark's users write odd names. */
    public static List<String> paths(Settings settings, Setting<List<String>> setting) {
        return settings.get(setting).stream().map(ColumnList::unquote).toList();
    }

    /**
     * @param stored the columns of the data files
     * @throws UsageException if the setting names a column that it cannot apply to
     */
    public static void check(Settings settings, Setting<List<String>> setting, StructType stored) {
        String source = "The setting " + setting.key();
        if (setting.equals(Settings.CLUSTER_BY)) {
            checkSortable(source, paths(settings, setting), stored);
        }
        for (String path : paths(settings, setting)) {
            DataType type = typeOf(source, path, stored);
            if (setting.equals(Settings.BLOOM_COLUMNS) && !BloomFilter.suits(type)) {
                throw new UsageException(source + " names " + path + ", which is of type " + type
                        + ". Bloom filters are for whole numbers, decimals,"
                        + " strings, binary values, dates and timestamps.");
            }
        }
    }

    /**
     * @param source the setting or option that names the columns
     * @throws UsageException unless rows can be clustered by them
     */
    public static void checkSortable(String source, List<String> paths, StructType stored) {
        if (paths.size() > MAX_CLUSTERING_COLUMNS) {
            throw new UsageException(source + " takes at most " + MAX_CLUSTERING_COLUMNS + " columns, not "
                    + paths.size() + ". Each one weakens the skipping on the others.");
        }
        for (String path : paths) {
            DataType type = typeOf(source, path, stored);
            if (SortKey.find(stored, path).isEmpty()) {
                throw new UsageException(source + " names " + path + ", which is of type " + type
                        + " and has no order. Name a column with one value per row, or a field such as address.city.");
            }
            if (paths.stream().filter(path::equalsIgnoreCase).count() > 1) {
                throw new UsageException(source + " names " + path + " twice.");
            }
        }
    }

    private static DataType typeOf(String source, String path, StructType stored) {
        DataType type = typeAt(stored, path);
        if (type == null) {
            throw new UsageException(source + " names " + path + ", which is no column of the data files."
                    + Spelling.hint(path, stored.names()));
        }
        return type;
    }

    private static @Nullable DataType typeAt(StructType struct, String path) {
        if (struct.indexOf(path) >= 0) {
            return struct.field(struct.indexOf(path)).type();
        }
        int dot = path.indexOf('.');
        int parent = dot < 0 ? -1 : struct.indexOf(path.substring(0, dot));
        return parent >= 0 && struct.field(parent).type() instanceof StructType nested
                ? typeAt(nested, path.substring(dot + 1))
                : null;
    }
}
