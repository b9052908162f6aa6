package io.alluvium.internal.table.settings;

import io.alluvium.internal.columnar.parquet.BloomFilter;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings that name columns, or fields of structs as {@code address.city}. */
public final class NamedColumns {
    public static final List<Setting<List<String>>> SETTINGS = List.of(Settings.STATS_COLUMNS, Settings.BLOOM_COLUMNS);

    private NamedColumns() {}

    /** The dotted paths, without the backticks in which Spark's users write odd names. */
    public static List<String> paths(Settings settings, Setting<List<String>> setting) {
        return settings.get(setting).stream().map(path -> path.replace("`", "")).toList();
    }

    /**
     * @param stored the columns of the data files
     * @throws UsageException if the setting names a column that it cannot apply to
     */
    public static void check(Settings settings, Setting<List<String>> setting, StructType stored) {
        for (String path : paths(settings, setting)) {
            DataType type = typeAt(stored, path);
            String start = "The setting " + setting.key() + " names " + path + ", which is ";
            if (type == null) {
                throw new UsageException(start + "no column of the data files." + Spelling.hint(path, stored.names()));
            }
            if (setting.equals(Settings.BLOOM_COLUMNS) && !BloomFilter.suits(type)) {
                throw new UsageException(start + "of type " + type + ". Bloom filters are for whole numbers, decimals,"
                        + " strings, binary values, dates and timestamps.");
            }
        }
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
