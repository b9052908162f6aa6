package io.alluvium.internal.bench.frame;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/** DuckDB as a reader in the benchmark's own process. */
public final class OfflineDuckDb {
    private OfflineDuckDb() {}

    public static Connection connect(int threads) throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("threads", Integer.toString(threads));
        return DriverManager.getConnection("jdbc:duckdb:", settings);
    }
}
