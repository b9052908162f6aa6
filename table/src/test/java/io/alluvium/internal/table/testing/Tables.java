package io.alluvium.internal.table.testing;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Short ways for tests to make, fill and read tables. */
public final class Tables {
    /** The schema of {@link #ids}. */
    public static final StructType IDS = StructType.of(Field.nullable("id", LONG));

    private Tables() {}

    /** @param settings each as {@code key=value} */
    public static Table create(Path folder, StructType schema, String... settings) {
        return create(TableLocation.of(folder), TableDefinition.of(schema).withSettings(settings(settings)));
    }

    public static Table create(TableLocation location, TableDefinition definition) {
        Table table = Table.open(location);
        table.create(definition);
        return table;
    }

    public static Map<String, String> settings(String... pairs) {
        Map<String, String> settings = new HashMap<>();
        for (String pair : pairs) {
            settings.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        return settings;
    }

    public static void set(Table table, String... settings) {
        table.commit(snapshot -> Commit.of("SET TBLPROPERTIES").settings(settings(settings)));
    }

    /** Rows with the ids {@code from} (inclusive) to {@code to} (exclusive). */
    public static StructVector ids(long from, long to) {
        StructVector rows = new StructVector(IDS);
        for (long id = from; id < to; id++) {
            ((LongVector) rows.child(0)).append(id);
            rows.endRow();
        }
        return rows;
    }

    /** Writes files as streaming does, and does not commit them. */
    public static WrittenFiles write(Table table, StructVector rows) {
        try (TableWriter writer = new TableWriter(table.snapshot(), WriteMode.STREAMING, new MemoryBudget(1 << 30))) {
            writer.write(rows);
            return writer.flush();
        }
    }

    public static TableSnapshot append(Table table, StructVector rows) {
        WrittenFiles files = write(table, rows);
        return table.commit(snapshot -> Commit.of("WRITE").add(files)).snapshot();
    }

    /** The live rows, shaped as {@link Rows#toList} does. */
    public static List<List<Object>> read(TableSnapshot snapshot) {
        List<List<Object>> rows = new ArrayList<>();
        for (DataFile file : snapshot.files()) {
            try (TableReader reader = TableReader.open(snapshot, file)) {
                for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
                    rows.addAll(Rows.toList(batch));
                }
            }
        }
        return rows;
    }

    /** The sorted values of the first column, which is a long. */
    public static List<Long> readIds(Table table) {
        return read(table.snapshot()).stream()
                .map(row -> (Long) row.get(0))
                .sorted()
                .toList();
    }
}
