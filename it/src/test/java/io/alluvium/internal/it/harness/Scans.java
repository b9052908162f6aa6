package io.alluvium.internal.it.harness;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.skipping.Pruner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A table's rows, or the ids of those that match a predicate, by our reader and by Spark. */
public final class Scans {
    private Scans() {}

    public static List<Object> ours(Path table, String predicate, boolean skipping) throws IOException {
        TableSnapshot snapshot = Table.open(TableLocation.of(table)).snapshot();
        RowFilter filter = RowFilter.parse(predicate, snapshot.schema());
        List<Object> ids = new ArrayList<>();
        for (DataFile file : snapshot.files()) {
            if (skipping && isRuledOut(snapshot, file, filter)) {
                continue;
            }
            try (TableReader reader = TableReader.open(snapshot, file)) {
                for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                    for (int row : filter.matches(rows).stream().toArray()) {
                        ids.add(Values.get(rows.child(rows.schema().indexOf("id")), row));
                    }
                }
            }
        }
        return ids;
    }

    public static List<List<Object>> ourRows(Path table) {
        TableSnapshot snapshot = Table.open(TableLocation.of(table)).snapshot();
        List<List<Object>> all = new ArrayList<>();
        for (DataFile file : snapshot.files()) {
            try (TableReader reader = TableReader.open(snapshot, file)) {
                for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                    all.addAll(Rows.toList(rows));
                }
            }
        }
        return all;
    }

    /** For each predicate. They are evaluated as columns, so nothing is skipped. */
    public static List<List<Object>> bySparkInFull(Path table, List<String> predicates) {
        List<List<Object>> rows =
                Spark.sql("SELECT id, " + String.join(", ", predicates) + " FROM " + Spark.table(table));
        return IntStream.rangeClosed(1, predicates.size())
                .mapToObj(column -> rows.stream()
                        .filter(row -> Boolean.TRUE.equals(row.get(column)))
                        .map(row -> row.get(0))
                        .toList())
                .toList();
    }

    private static boolean isRuledOut(TableSnapshot snapshot, DataFile file, RowFilter filter) throws IOException {
        try (RowgroupFileReader footer = TableReader.openFile(snapshot, file)) {
            Pruner pruner = Pruner.of(filter);
            boolean byFooter = true;
            for (int index = 0; index < footer.rowgroupCount(); index++) {
                byFooter &= pruner.skips(file, footer, index).isPresent();
            }
            return byFooter || pruner.skips(file).isPresent();
        }
    }
}
