package io.alluvium.internal.table.rowgroups;

import io.alluvium.internal.columnar.sort.SortKey;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.settings.ColumnList;
import io.alluvium.internal.table.settings.NamedColumns;
import io.alluvium.internal.table.settings.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * An order of rows across rowgroups, which gives each rowgroup narrow bounds on some columns.
 *
 * @param columns dotted paths, in lower case
 */
public record Clustering(Curve curve, List<String> columns) implements Serializable {
    /** How several columns make one order. */
    public enum Curve {
        /** Of a single column, along which every curve is the same. */
        SORT,
        ZORDER,
        HILBERT
    }

    public Clustering {
        columns = columns.stream().map(path -> path.toLowerCase(Locale.ROOT)).toList();
        curve = columns.size() == 1 ? Curve.SORT : curve;
    }

    /** What {@code cluster-by} asks for. */
    public static Optional<Clustering> of(Settings settings) {
        List<String> columns = NamedColumns.paths(settings, Settings.CLUSTER_BY);
        return columns.isEmpty() ? Optional.empty() : Optional.of(new Clustering(Curve.HILBERT, columns));
    }

    /** @throws UsageException unless the table can be sorted by these columns, as a user typed them */
    public static Clustering zorder(List<String> typed, TableSnapshot table) {
        List<String> columns = ColumnList.parse(String.join(",", typed));
        if (columns.isEmpty()) {
            throw new UsageException("--zorder needs at least one column.");
        }
        NamedColumns.checkSortable("--zorder", columns, table.partitioning().fileSchema(table.schema()));
        return new Clustering(Curve.ZORDER, columns);
    }

    /** Leaves out a column that a restore has taken away. */
    public List<SortKey> keys(StructType schema) {
        return columns.stream()
                .flatMap(path -> SortKey.find(schema, path).stream())
                .toList();
    }

    /** The keys by which the rows within each rowgroup ascend. */
    public List<SortKey> ascendingKeys(StructType schema) {
        return curve == Curve.SORT ? keys(schema) : List.of();
    }

    /** Such as "Z-order of country, price". */
    @Override
    public String toString() {
        String order =
                switch (curve) {
                    case SORT -> "order";
                    case ZORDER -> "Z-order";
                    case HILBERT -> "Hilbert order";
                };
        return order + " of " + String.join(", ", columns);
    }
}
