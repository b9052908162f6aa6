package io.alluvium.internal.cli.query;

import static io.alluvium.internal.cli.query.Querying.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryOutputTest {
    @TempDir
    Path folder;

    private Table table;

    @BeforeEach
    void createTable() {
        table = Tables.create(folder.resolve("table"), Tables.IDS);
        Tables.append(table, Tables.ids(0, 3));
    }

    private Outcome query(String sql, Object... options) {
        return Cli.run("query", table.location(), sql, List.of(options));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            9007199254740993;                            9007199254740993
            170141183460469231731687303715884105727;     170141183460469231731687303715884105727
            18446744073709551615::UBIGINT;               18446744073709551615
            [-12345678901234567890.000000000100];        [-12345678901234567890.000000000100]
            [0.1::FLOAT, '-0.0', 'NaN', '-inf'];         [0.1,-0.0,"NaN","-Infinity"]
            '2026-03-01 12:00:00.0009+02'::TIMESTAMPTZ;  "2026-03-01T10:00:00.000900Z"
            {'at': ['1582-10-10 02:30:00'::TIMESTAMP]};  {"at":["1582-10-10T02:30:00"]}
            ['infinity'::DATE, '0001-01-01'];            ["infinity","0001-01-01"]
            MAP {'b': '\\xFF'::BLOB, 'a': NULL};         {"b":"/w==","a":null}
            (1, INTERVAL 2 DAY, NULL);                   {"1":1,"2":"2 days","3":null}
            current_setting('TimeZone');                 "UTC"
            """)
    void valuesArePrintedExactly(String expression, String json) {
        assertThat(query("SELECT " + expression + " AS v", "--json").succeeded().out())
                .contains("{\"v\":" + json + "}");
    }

    @Test
    void aTableForPeopleIsTheDefault() {
        assertThat(query("select ID, 'a' || chr(27) as text from T order by id desc limit 2; -- two")
                        .succeeded()
                        .out()
                        .lines())
                .containsExactly("id  text", " 2  a\\u001b", " 1  a\\u001b");
    }

    @Test
    void columnsOfOneNameAreAllKept() {
        assertThat(query("SELECT a.id, b.id FROM t a JOIN t b ON a.id = b.id + 2", "--json")
                        .json()
                        .get(0))
                .hasToString("{\"id\":2,\"id_1\":0}");
    }

    @Test
    void csvTellsNullFromEmptyTextAndQuotesWhatNeedsIt() {
        assertThat(query("SELECT NULL a, '' b, 'x,\"y\"' || chr(10) \"c,d\", [1, 2] e, -1.50 f", "--csv")
                        .succeeded()
                        .out())
                .isEqualTo("a,b,\"c,d\",e,f\n,\"\",\"x,\"\"y\"\"\n\",\"[1,2]\",-1.50\n");
    }

    @Test
    void csvKeepsAFormulaAsTextAndSaysSo() {
        Outcome outcome = query("SELECT '=1+1' a, '-5' b, '-' c", "--csv").succeeded();

        assertThat(outcome.out()).endsWith("\n'=1+1,-5,-\n");
        assertThat(outcome.err()).contains("1 value", "--verbatim");
        assertThat(rows(table, "SELECT '=1+1'")).containsExactly("=1+1");
    }

    @Test
    void aLocalFileCanBeJoined() throws IOException {
        Path names = Files.writeString(folder.resolve("names.json"), "{\"id\": 1, \"name\": \"one\"}");

        assertThat(rows(table, "SELECT name FROM t JOIN " + Sql.text(names) + " USING (id)"))
                .containsExactly("one");
    }

    @Test
    void onlyOneSelectIsRun() {
        Path copy = folder.resolve("copy.csv");

        query("DELETE FROM t").failed(2, "one SELECT", "alluvium delete");
        query("COPY t TO " + Sql.text(copy) + "; FROM t").failed(2, "one SELECT");
        query(" ").failed(2, "one SELECT");
        assertThat(copy).doesNotExist();
    }

    @Test
    void noExtensionIsEverFetched() {
        assertThat(
                        rows(
                                table,
                                "SELECT current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions')"))
                .containsExactly("false,false");
    }

    @Test
    void aWrongCallSaysWhatIsWrong() {
        query("SELEC 1").failed(2, "syntax error at or near \"SELEC\"");
        query("SELECT idd FROM t").failed(2, "\"idd\" not found", "\"id\"");
        query("FROM t WHERE id = ?").failed(2, "has a parameter");
        query("FROM events").failed(2, "The table is named t");
        query("FROM t", "--csv", "--json").failed(2, "--csv goes with neither");
        query("FROM t", "--cache-size=much").failed(2, "much");
    }

    @Test
    void aFailureAfterManyRowsIsNotTakenForTheEnd() {
        Outcome outcome = query(
                "SELECT CASE WHEN range < 300000 THEN range ELSE error('too late') END FROM range(400000)", "--csv");

        assertThat(outcome.out()).contains("\n1000\n");
        outcome.failed(1, "The query failed", "too late");
    }

    @Test
    void rowsArePrintedAsTheyComeUntilCtrlC() {
        try (Running running = Cli.start(
                "query", table.location(), "SELECT range FROM range(1e15::BIGINT) WHERE range % 100 = 7", "--csv")) {
            await().atMost(Running.PATIENCE).until(() -> running.out().contains("\n107\n") || !running.isAlive());
            running.stop().failed(1, "Interrupted");
        }
    }
}
