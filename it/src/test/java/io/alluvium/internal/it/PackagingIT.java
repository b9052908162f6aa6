package io.alluvium.internal.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

@DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "a quick build packages neither")
class PackagingIT {
    private static final String VERSION = System.getProperty("alluvium.version");

    @Test
    void theArchiveRunsThroughALinkFromAnotherFolderAndKeepsTextInAnAsciiLocale(@TempDir Path folder) throws Exception {
        Path script = Files.writeString(folder.resolve("script"), """
                set -e
                mkdir 'un packed' && tar -xzf "$1" -C 'un packed' && ln -s 'un packed'/*/bin/alluvium link
                export LC_ALL=C ALLUVIUM_LOG_DIR=logs JAVA_OPTS='-XX:+UseSerialGC -XX:TieredStopAtLevel=1'
                ./link --version
                echo '{"city": "Köln"} {"city": "Bonn"}' | ./link load städte -
                ./link delete städte --where "city = 'Köln'"
                """);
        Path archive = Path.of("../cli/target/alluvium-" + VERSION + ".tar.gz").toAbsolutePath();
        ProcessBuilder builder = new ProcessBuilder("bash", script.toString(), archive.toString())
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process process = builder.start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .startsWith("alluvium " + VERSION + "\n")
                .contains("städte", "Deleted 1 row");
        assertThat(process.waitFor()).isZero();
    }

    @Test
    void theJobJarHasItsLibrariesButNeitherFlinkNorTheBroker() throws IOException {
        try (JarFile jar = new JarFile("../jobs/target/alluvium-job.jar")) {
            String main = jar.getManifest().getMainAttributes().getValue("Main-Class");
            assertThat(jar.stream().map(JarEntry::getName))
                    .contains(main.replace('.', '/') + ".class", "org/apache/kafka/clients/admin/Admin.class")
                    .noneMatch(name -> name.matches("(org/apache/flink|org/slf4j|kafka/server|scala)/.*\\.class"));
        }
    }
}
