package io.alluvium.internal.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Types into real shells, on a terminal that zsh's {@code zpty} provides. */
class CompletionIT {
    private static final String TYPIST = """
            cd $1
            zmodload zsh/zpty
            zpty shell $2 $3
            zpty -w shell 'source ./completion.sh; alluvium() { echo "$*" >>typed; }; echo loaded$((1 + 1))'
            zpty -r shell seen '*loaded2*'
            for line in $'reor\\t' $'ingest --until-l\\t' $'rowgroups ord\\t' $'ingest --kafka-config cli\\t'; do
              zpty -w shell "alluvium $line"
            done
            zpty -w shell exit
            zpty -r shell
            """;

    @ParameterizedTest
    @CsvSource({"bash, --norc", "zsh, --no-rcs"})
    void tabCompletesCommandsOptionsAndPaths(String shell, String bare, @TempDir Path folder) throws IOException {
        Files.writeString(
                folder.resolve("completion.sh"),
                Cli.run("completion", shell).succeeded().out());
        Files.createDirectory(folder.resolve("orders"));
        Files.createFile(folder.resolve("client.properties"));

        Child.program(
                        Map.of("HOME", folder.toString(), "TERM", "xterm"),
                        Programs.find("zsh"),
                        "-fc",
                        TYPIST,
                        "typist",
                        folder,
                        Programs.find(shell),
                        bare)
                .finish();

        assertThat(Files.readString(folder.resolve("typed")).replace("orders/", "orders"))
                .isEqualTo("""
                        reorganize
                        ingest --until-latest
                        rowgroups orders
                        ingest --kafka-config client.properties
                        """);
    }
}
