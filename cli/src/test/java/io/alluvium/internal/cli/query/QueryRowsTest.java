package io.alluvium.internal.cli.query;

import static io.alluvium.internal.cli.query.Querying.addForeignFile;
import static io.alluvium.internal.cli.query.Querying.delete;
import static io.alluvium.internal.cli.query.Querying.partitioned;
import static io.alluvium.internal.cli.query.Querying.rows;
import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The table {@code t} holds a version's live rows, and nothing else. */
class QueryRowsTest {
    private static final String VECTORS = "delta.enableDeletionVectors=true";

    @TempDir
    Path folder;

    @Test
    void anEmptyTableHasItsColumns() {
        Table table = Tables.create(folder, Tables.IDS);

        assertThat(rows(table, "SELECT count(*), max(id) FROM t")).containsExactly("0,");
        assertThat(Cli.run("query", folder, "FROM t", "--json").json()).isEmpty();
        assertThat(Cli.run("query", folder, "DESCRIBE t", "--json").column("column_type"))
                .containsExactly("BIGINT");
    }

    @Test
    void partitionValuesComeFromTheLogWithTheirTypes() {
        StructType schema = StructType.of(
                nullable("p", STRING), nullable("id", LONG), nullable("at", TIMESTAMP), nullable("day", DATE));
        Table table = partitioned(folder, schema, "day,P,at");
        Instant time = Instant.parse("2026-03-01T10:00:00.000900Z");
        LocalDate day = LocalDate.of(1582, 10, 10);
        Tables.append(
                table,
                Rows.of(
                        schema,
                        asList("x/y", 1L, time, day),
                        asList(null, 2L, null, null),
                        asList("__HIVE_DEFAULT_PARTITION__", 3L, time, day),
                        asList("007 %41'*", 4L, time, day),
                        asList("z".repeat(300), 5L, time, day)));

        String rest = ",2026-03-01T10:00:00.000900Z,1582-10-10";
        assertThat(rows(table, "FROM t ORDER BY id"))
                .containsExactly(
                        "x/y,1" + rest,
                        ",2,,",
                        "__HIVE_DEFAULT_PARTITION__,3" + rest,
                        "007 %41'*,4" + rest,
                        "z".repeat(300) + ",5" + rest);
        assertThat(rows(table, "SELECT id FROM t WHERE upper(p) = 'X/Y' OR day IS NULL ORDER BY id"))
                .containsExactly("1", "2");
    }

    @Test
    void deletedRowsAreGoneHoweverManyThereAre() {
        Table table = Tables.create(folder, Tables.IDS, VECTORS, "rowgroup.max-rows=300000");
        Tables.append(table, Tables.ids(0, 1_000_000));
        delete(table, "id % 1000 <> 63");

        assertThat(table.snapshot().files()).allMatch(file -> file.deletedRows() > 0);
        assertThat(rows(table, "SELECT count(*) FROM t")).containsExactly("1000");
        assertThat(rows(table, "SELECT min(id), max(id) FROM t")).containsExactly("63,999063");
        assertThat(rows(table, "FROM t WHERE id BETWEEN 599000 AND 601000 ORDER BY id"))
                .containsExactly("599063", "600063");
    }

    @Test
    void aDeletedValueCannotMakeAQueryFail() {
        StructType schema = StructType.of(nullable("text", STRING));
        Table table = Tables.create(folder, schema, VECTORS);
        Tables.append(table, Rows.of(schema, List.of("1"), List.of("oops"), List.of("3")));
        delete(table, "text = 'oops'");

        assertThat(rows(table, "FROM t WHERE text::INT > 2")).containsExactly("3");
    }

    @Test
    void olderFilesReadInTodaysSchema() {
        StructType before = evolving(INTEGER, StructType.of(nullable("x", FLOAT)));
        StructType after = evolving(LONG, StructType.of(nullable("x", DOUBLE), nullable("y", STRING)));
        Table table = Tables.create(folder, before, "delta.enableTypeWidening=true");
        List<Object> point = List.of(0.1f);
        Tables.append(
                table,
                Rows.of(
                        before,
                        asList(1, point, asList(point, null), Map.of("k", point)),
                        asList(2, null, null, null)));
        Alter.columns(snapshot -> Schemas.merge(after, StructType.of(nullable("note", STRING)), false))
                .commit(table);
        Tables.append(
                table,
                Rows.of(table.snapshot().schema(), asList(1L << 40, List.of(2.0, "b"), List.of(), Map.of(), "new")));

        String widened = "{\"x\":0.10000000149011612,\"y\":null}";
        assertThat(Cli.run("query", folder, "FROM t ORDER BY id", "--json").json())
                .map(Object::toString)
                .containsExactly(
                        "{\"id\":1,\"one\":%s,\"many\":[%<s,null],\"named\":{\"k\":%<s},\"note\":null}"
                                .formatted(widened),
                        "{\"id\":2,\"one\":null,\"many\":null,\"named\":null,\"note\":null}",
                        "{\"id\":1099511627776,\"one\":{\"x\":2.0,\"y\":\"b\"},\"many\":[],\"named\":{},\"note\":\"new\"}");
        assertThat(rows(table, "SELECT count(*) FROM t WHERE one.y IS NULL AND note IS NULL AND id < 5000000000"))
                .containsExactly("2");
    }

    @Test
    void anotherEnginesColumnsAreFoundByNameInAnyCaseAndOrder() throws Exception {
        Table table = Tables.create(
                folder,
                StructType.of(
                        nullable("id", LONG),
                        nullable("at", TIMESTAMP),
                        nullable("été", StructType.of(nullable("à", LONG), nullable("b", STRING)))));
        addForeignFile(
                table,
                "SELECT {'B': encode('é'), 'À': 5} AS \"ÉTÉ\", 'stray' AS extra, 1::SMALLINT AS ID, '2026-03-01 10:00:00.5'::TIMESTAMP_MS AS AT",
                "");

        assertThat(Cli.run("query", folder, "FROM t", "--json").json().get(0))
                .hasToString("{\"id\":1,\"at\":\"2026-03-01T10:00:00.500Z\",\"été\":{\"à\":5,\"b\":\"é\"}}");
    }

    @Test
    void oddCharactersInPathsAndNamesAreOnlyText() throws Exception {
        StructType schema = StructType.of(
                nullable("file_row_number", LONG),
                nullable("file_index", LONG),
                nullable("a \"b\".c'*", STRING),
                nullable("piece", STRING),
                nullable("bits", LONG));
        Table table = partitioned(folder.resolve("k=v/it's [a-z]*? {é}"), schema, "piece", VECTORS);
        Files.createDirectories(folder.resolve("k=v/it's ab {é}"));
        Tables.append(
                table,
                Rows.of(
                        schema,
                        List.of(1L, 7L, "kept", "x", 1L),
                        List.of(0L, 7L, "gone", "x", 2L),
                        List.of(1L, 0L, "too", "y", 3L)));
        delete(table, "bits = 2");

        assertThat(rows(table, "FROM t ORDER BY bits")).containsExactly("1,7,kept,x,1", "1,0,too,y,3");
        assertThat(rows(table, "SELECT bits FROM t WHERE file_row_number = 1 AND file_index = 7 AND piece LIKE '%x'"))
                .containsExactly("1");
        assertThat(rows(table, "SELECT bits FROM t WHERE \"a \"\"b\"\".c'*\" = 'too'"))
                .containsExactly("3");
    }

    @Test
    void anEarlierVersionIsNamedByItsNumberOrByATime() {
        ManualClock clock = new ManualClock();
        Table table = Table.open(TableLocation.of(folder), clock);
        Alter.define(table, TableDefinition.of(Tables.IDS));
        Tables.append(table, Tables.ids(0, 3));
        Instant between = clock.instant().plusSeconds(30);
        clock.advance(Duration.ofMinutes(1));
        delete(table, "id > 0");

        assertThat(rows(table, "SELECT count(*) FROM t")).containsExactly("1");
        assertThat(rows(table, "SELECT count(*) FROM t", "--version=1")).containsExactly("3");
        assertThat(rows(table, "SELECT count(*) FROM t", "--as-of", between)).containsExactly("3");
        Cli.run("query", folder, "FROM t", "--version=1", "--as-of", between).failed(2, "either --version or --as-of");
        Cli.run("query", folder, "FROM t", "--as-of=1999-01-01").failed(1, "holds no version from 1999");
    }

    @Test
    void aMissingFileIsNamed() throws Exception {
        Table table = Tables.create(folder, Tables.IDS);
        String file = Tables.append(table, Tables.ids(0, 3)).files().get(0).storagePath();
        Files.delete(folder.resolve(file));

        Cli.run("query", folder, "SELECT count(*) FROM t").failed(1, file, "is missing");
    }

    private static StructType evolving(DataType id, StructType point) {
        return StructType.of(
                nullable("id", id),
                nullable("one", point),
                nullable("many", new ArrayType(point, true)),
                nullable("named", new MapType(STRING, point, true)));
    }
}
