package io.alluvium.internal.cli.query;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.duckdb.DuckDBDriver;
import org.slf4j.LoggerFactory;

/**
 * An offline DuckDB in memory. All its statements are one transaction, so that {@code now()} is the same moment when a
 * query is planned and when it is run.
 */
final class DuckDb implements AutoCloseable {
    private static final ObjectMapper PLANS = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private final Connection connection;
    private volatile Statement statement;

    /** @param spill where DuckDB puts what does not fit in memory */
    DuckDb(Path spill) throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("allow_persistent_secrets", "false");
        settings.setProperty("temp_directory", spill.toString());
        settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        connection = new DuckDBDriver().connect("jdbc:duckdb:", settings);
        statement = connection.createStatement();
        // A file's timestamps without a zone, such as Spark's INT96, are only right when read in UTC.
        execute("SET TimeZone = 'UTC'");
        execute("SET Calendar = 'gregorian'");
        connection.setAutoCommit(false);
    }

    void execute(String sql) throws SQLException {
        nextStatement().execute(sql);
    }

    /** The rows are computed as they are read, until the next statement. */
    ResultSet query(String sql) throws SQLException {
        return nextStatement().executeQuery(sql);
    }

    /** Binds a query without running it, and returns the names of its columns. */
    List<String> columnNames(String sql) throws SQLException {
        try (var prepared = connection.prepareStatement(sql)) {
            ResultSetMetaData columns = prepared.getMetaData();
            List<String> names = new ArrayList<>();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                names.add(columns.getColumnLabel(column));
            }
            return names;
        }
    }

    /** DuckDB's reading of some statements, or its complaint. */
    JsonNode parse(String sql) throws SQLException {
        return json("json_serialize_sql(" + Sql.text(sql) + ")");
    }

    /** The optimized plan of a query. It is missing if DuckDB cannot describe it, as for some table functions. */
    JsonNode plan(String sql) throws SQLException {
        return json("json_serialize_plan(" + Sql.text(sql) + ", optimize := true)")
                .path("plans")
                .path(0);
    }

    /** Whether a statement has failed. The driver ends a streamed result that fails as if it were complete. */
    boolean hasFailed() {
        try {
            execute("SELECT 1");
            return false;
        } catch (SQLException aborted) {
            return true;
        }
    }

    /** Starts again after a failure, without tables and views. */
    void reset() throws SQLException {
        connection.rollback();
    }

    /** Makes a statement fail that has yet to give its first rows. For any thread. */
    void cancel() {
        try {
            statement.cancel();
        } catch (SQLException e) {
            LoggerFactory.getLogger(DuckDb.class).debug("There was no query left to cancel", e);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    /** The driver closes a statement that has failed. */
    private Statement nextStatement() throws SQLException {
        statement.close();
        statement = connection.createStatement();
        return statement;
    }

    private JsonNode json(String expression) throws SQLException {
        ResultSet result = query("SELECT " + expression);
        result.next();
        try {
            return PLANS.readTree(result.getString(1));
        } catch (JsonProcessingException tooDeep) {
            return MissingNode.getInstance();
        }
    }
}
