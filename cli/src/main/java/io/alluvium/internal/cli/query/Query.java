package io.alluvium.internal.cli.query;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A user's SELECT. It is checked and planned against an empty table {@code t}, and then run against the real rows. */
final class Query {
    private final DuckDb engine;
    private final StructType schema;

    /** The query as something to select from. That also tells apart columns of the same name. */
    private final String relation;

    private final List<String> columns;
    private final List<ResultType> types;

    /** @throws UsageException unless the SQL is one SELECT that fits the schema */
    Query(DuckDb engine, String sql, StructType schema) throws SQLException {
        this.engine = engine;
        this.schema = schema;
        relation = "query(" + Sql.text(sql) + ")";
        engine.execute("CREATE TABLE t" + Sql.fields(schema));
        checkIsOneSelect(engine.parse(sql));
        try {
            engine.columnNames(sql);
            columns = engine.columnNames("FROM " + relation);
        } catch (SQLException e) {
            String hint = words(e).contains("Table with name") ? " The table is named t." : "";
            throw new UsageException("Cannot use the SQL." + hint + " " + words(e), e);
        }
        types = engine.plan("FROM " + relation + " LIMIT 0")
                .path("return_types")
                .valueStream()
                .map(ResultType::of)
                .toList();
        checkState(types.size() == columns.size(), "DuckDB does not tell the types of %s", columns);
    }

    List<String> columns() {
        return columns;
    }

    /** @param view the rows of the table as a query, or null if there are none */
    Iterator<List<?>> run(@Nullable String view) {
        try {
            define(view);
            ResultSet result = engine.query(select());
            return Stream.<List<?>>iterate(next(result, view), Objects::nonNull, row -> next(result, view))
                    .iterator();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private String select() {
        return IntStream.range(0, types.size())
                .mapToObj(
                        column -> Sql.cast("#" + (column + 1), types.get(column).sql()))
                .collect(joining(", ", "SELECT ", " FROM " + relation));
    }

    private void define(@Nullable String view) throws SQLException {
        engine.execute("DROP TABLE IF EXISTS t");
        engine.execute(view == null ? "CREATE TABLE t" + Sql.fields(schema) : "CREATE VIEW t AS " + view);
    }

    /** Comes before DuckDB is given the text in any other way, because the driver runs statements to prepare them. */
    private static void checkIsOneSelect(JsonNode parsed) {
        if (parsed.path("error_type").asText().equals("parser")) {
            throw new UsageException(
                    "Cannot read the SQL: " + parsed.path("error_message").asText() + ".");
        }
        if (parsed.isMissingNode()) {
            throw new UsageException("The SQL is nested too deeply. Simplify its longest expression.");
        }
        if (parsed.path("statements").size() != 1) {
            throw new UsageException("query runs one SELECT, such as \"SELECT count(*) FROM t\", and changes nothing."
                    + " 'alluvium delete' deletes rows, --explain shows what is read, and a PIVOT needs its IN list.");
        }
        if (!parsed.at("/statements/0/named_param_map").isEmpty()) {
            throw new UsageException("The SQL has a parameter, such as ? or $1. Write its value in its place.");
        }
    }

    /** The line that DuckDB would point to is not the user's. */
    private static AlluviumException failure(SQLException error) {
        return new AlluviumException(
                "The query failed. " + words(error).replaceFirst("(?s)\\s*\nLINE \\d+:.*", ""), error);
    }

    private static String words(SQLException error) {
        return String.valueOf(error.getMessage())
                .replaceFirst("(?s).*closed pending query result\\s+Error: ", "")
                .replaceFirst("^java\\.sql\\.SQLException: ", "");
    }

    /** Null after the last row. */
    private @Nullable List<?> next(ResultSet result, @Nullable String view) {
        try {
            boolean hasRow = result.next();
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException();
            }
            if (!hasRow) {
                checkComplete(view);
                return null;
            }
            List<@Nullable Object> row = new ArrayList<>();
            for (ResultType type : types) {
                row.add(type.read(result.getObject(row.size() + 1)));
            }
            return row;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The driver drops the error of a streamed result, so the query is run again to get it. */
    private void checkComplete(@Nullable String view) throws SQLException {
        if (engine.hasFailed()) {
            engine.reset();
            define(view);
            engine.execute("SELECT max(hash(result)) FROM (" + select() + ") AS result");
            throw new AlluviumException("The query failed before its last row. Run it again.");
        }
    }
}
