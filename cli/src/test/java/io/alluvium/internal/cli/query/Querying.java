package io.alluvium.internal.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.parquet.io.LocalInputFile;

/** Short ways to make tables and to query them. */
final class Querying {
    private Querying() {}

    static Table partitioned(Path folder, StructType schema, String partitionBy, String... settings) {
        return Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(schema)
                        .withPartitioning(Partitioning.parse(partitionBy))
                        .withSettings(Tables.settings(settings)));
    }

    static void delete(Table table, String predicate) {
        Tables.delete(table, predicate);
    }

    /** Adds a file that DuckDB's own writer made of a query's rows, with this JSON after its count of rows. */
    static void addForeignFile(Table table, String select, String statistics) throws IOException, SQLException {
        String name = UUID.randomUUID() + ".parquet";
        Path path = Path.of(table.location().uri()).resolve(name);
        try (DuckDb engine = new DuckDb(path.resolveSibling("spill"))) {
            engine.execute("COPY (" + select + ") TO " + Sql.text(path));
        }
        try (RowgroupFileReader reader = RowgroupFileReader.open(new LocalInputFile(path))) {
            String json = "{\"numRecords\":" + reader.rows() + statistics + "}";
            DataFile file =
                    new DataFile(name, Partition.NONE, Files.size(path), 1, reader.rows(), json, Map.of(), null);
            Tables.commit(table, snapshot -> Actions.of(List.of(file), List.of(), Notes.of("WRITE")));
        }
    }

    /** The rows as lines of CSV. */
    static List<String> rows(Table table, String sql, Object... options) {
        return Cli.run("query", table.location(), sql, "--csv", "--verbatim", List.of(options))
                .succeeded()
                .out()
                .lines()
                .skip(1)
                .toList();
    }

    static JsonNode explain(Table table, String sql) {
        return Cli.run("query", table.location(), sql, "--explain", "--json").json();
    }
}
