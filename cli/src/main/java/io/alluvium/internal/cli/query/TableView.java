package io.alluvium.internal.cli.query;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Iterables;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.SchemaJson;
import io.alluvium.internal.table.TableSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Spells the live rows of some pieces as a query, with the table's columns. */
final class TableView {
    private static final String IS_LIVE = "coalesce((bits >> (data.file_row_number & 63)) & 1, 0) = 0";

    private final TableSnapshot snapshot;
    private final SideTables sideTables;

    /** What the pieces of one scan have in common. */
    private record Kind(Layout layout, boolean hasDeletes, Selection.@Nullable Stretch only) {
        static Kind of(Piece piece) {
            return new Kind(piece.layout(), piece.file().deletedRows() > 0, piece.only());
        }
    }

    TableView(TableSnapshot snapshot, Scratch scratch) {
        this.snapshot = snapshot;
        sideTables = new SideTables(snapshot, scratch);
    }

    /** With the columns of Spark's type void, which hold only nulls. */
    static StructType schemaOf(TableSnapshot snapshot) {
        StructType all = SchemaJson.readWithVoid(snapshot.schemaJson());
        return snapshot.schema().hasIds() ? all : all.withoutIds();
    }

    String select(List<Piece> pieces) throws IOException {
        Map<Kind, List<Piece>> kinds =
                pieces.stream().collect(groupingBy(Kind::of, LinkedHashMap::new, toCollection(ArrayList::new)));
        List<String> scans = new ArrayList<>();
        for (Map.Entry<Kind, List<Piece>> kind : kinds.entrySet()) {
            scans.add(scan(kind.getKey(), kind.getValue()));
        }
        return union(scans);
    }

    /** Balanced, because DuckDB limits the depth of a query. */
    private static String union(List<String> scans) {
        int half = scans.size() / 2;
        return half == 0
                ? scans.get(0)
                : "(" + union(scans.subList(0, half)) + ") UNION ALL (" + union(scans.subList(half, scans.size()))
                        + ")";
    }

    private String scan(Kind kind, List<Piece> pieces) throws IOException {
        StringBuilder joins = new StringBuilder();
        List<String> conditions = new ArrayList<>(List.of("true"));
        if (kind.hasDeletes || !snapshot.partitioning().isEmpty()) {
            // DuckDB judges a scan's size by its first file, and would hold the data in memory if it looked small.
            Piece largest = Collections.max(
                    pieces, Comparator.comparingLong(piece -> piece.file().rows()));
            Collections.swap(pieces, 0, pieces.indexOf(largest));
        }
        if (!snapshot.partitioning().isEmpty()) {
            joins.append(" JOIN " + read(List.of(sideTables.partitionValues(pieces)))
                    + " AS partitions ON partitions.piece = CAST(data.file_index AS BIGINT)");
        }
        if (kind.hasDeletes) {
            joins.append(
                    " LEFT JOIN " + read(List.of(sideTables.deleteBitmaps(pieces)))
                            + " AS deletes ON deletes.piece = CAST(data.file_index AS BIGINT) AND word = data.file_row_number >> 6");
            conditions.add(IS_LIVE);
        }
        if (kind.only != null) {
            conditions.add("data.file_row_number BETWEEN " + kind.only.fromRow() + " AND " + (kind.only.toRow() - 1));
        }
        return "SELECT "
                + schemaOf(snapshot).fields().stream()
                        .map(field -> column(kind, field))
                        .collect(joining(", "))
                + " FROM " + read(pieces.stream().map(Piece::path).toList()) + " AS data" + kind.layout.aliases()
                + joins
                + " WHERE " + String.join(" AND ", conditions);
    }

    private String column(Kind kind, Field field) {
        int partition = Iterables.indexOf(snapshot.partitioning().names(), field.name()::equalsIgnoreCase);
        String value = partition < 0
                ? kind.layout.column(field)
                : Sql.cast(SideTables.partitionColumn(partition), Sql.type(field.type()));
        // DuckDB may apply the user's filter first, and a deleted value must not make that fail.
        return (kind.hasDeletes ? "CASE WHEN " + IS_LIVE + " THEN " + value + " END" : value) + " AS "
                + Sql.name(field.name());
    }

    private static String read(List<Path> files) {
        return files.stream().map(Sql::text).collect(joining(", ", "read_parquet([", "], hive_partitioning = false)"));
    }
}
