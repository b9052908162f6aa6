package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.storage.TableLocation;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that opens a table. */
public final class StorageOptions {
    @Option(
            names = "--storage",
            paramLabel = "K=V",
            description = "An option of S3, such as endpoint or region. A value may name an environment variable as"
                    + " $${NAME}. Repeatable.")
    private Map<String, String> options = new LinkedHashMap<>();

    @Option(
            names = "--storage-config",
            paramLabel = "FILE",
            description = "Options of S3, such as access-key and secret-key, as K=V lines.")
    private @Nullable Path file;

    /** @param table a path or a URI */
    public TableLocation locate(String table) {
        return TableLocation.parse(table, options());
    }

    /** The file's options, overridden by the flags. */
    private Map<String, String> options() {
        Environment environment = Environment.ofProcess();
        Map<String, String> all = new LinkedHashMap<>();
        if (file != null) {
            all.putAll(environment.expand(TextFiles.readProperties(file, "--storage-config"), file + ":"));
        }
        all.putAll(environment.expand(options, "--storage"));
        return all;
    }
}
