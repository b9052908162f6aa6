package io.alluvium.internal.it.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Flink's own SQL client and Kafka connector, with the job jar beside them. */
public final class SqlClient {
    /** Maven copies them there. */
    private static final Path JARS = Path.of("target/flink-jars").toAbsolutePath();

    private SqlClient() {}

    /** Runs a script with one INSERT, and returns its job. */
    public static ClusterJob submit(FlinkCluster cluster, Path jobJar, String script) throws IOException {
        Path folder = Scratch.folder("sql-client");
        // The client needs the gateway's jar, which conda-forge leaves out of the distribution.
        Path optional = Files.createDirectory(folder.resolve("opt"));
        for (Path jar : MoreFiles.listFiles(FlinkCluster.home().resolve("opt"))) {
            Files.createSymbolicLink(optional.resolve(jar.getFileName()), jar);
        }
        Files.copy(JARS.resolve("flink-sql-gateway.jar"), optional.resolve("flink-sql-gateway.jar"));
        String out = cluster.script(
                        Map.of("FLINK_OPT_DIR", optional.toString()),
                        "sql-client.sh",
                        List.of("-j", jobJar),
                        List.of("-j", JARS.resolve("flink-sql-connector-kafka.jar")),
                        List.of("-hist", folder.resolve("history")),
                        List.of("-f", Files.writeString(folder.resolve("script.sql"), script)))
                .finish()
                .succeeded()
                .out();
        Matcher id = Pattern.compile("Job ID: (\\p{XDigit}{32})").matcher(out);
        assertThat(id.find()).as(out).isTrue();
        return new ClusterJob(cluster, id.group(1));
    }

    /** Storage options as they stand in a table's {@code WITH}. */
    public static String storage(Map<String, String> options) {
        return options.entrySet().stream()
                .map(option -> "'storage.%s' = '%s'".formatted(option.getKey(), option.getValue()))
                .collect(joining(", "));
    }
}
