package io.alluvium.internal.jobs;

import io.alluvium.internal.table.storage.TableLocation;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options of every command that opens a table. */
public final class StorageOptions {
    @Option(
            names = "--storage",
            paramLabel = "K=V",
            description = "An option of the table's storage; a local folder needs none. Repeatable.")
    private Map<String, String> options = new LinkedHashMap<>();

    /** @param table a path or a URI */
    public TableLocation locate(String table) {
        return TableLocation.parse(table, Environment.ofProcess().expand(options, "--storage"));
    }
}
