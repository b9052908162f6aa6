package io.alluvium.internal.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.client.program.ProgramParametrizationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlluviumJobTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private void run(String line) throws Exception {
        new AlluviumJob(new PrintWriter(out, true), new PrintWriter(err, true))
                .run(line == null ? new String[0] : line.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                                               | Name the job, ingest or compact
            injest                             | Unknown command 'injest'. Did you mean ingest?
            ingest --topik t                   | Did you mean --topic? See 'flink run alluvium-job.jar ingest --help'.
            ingest --topic t                   | Missing --brokers
            ingest --kafka opensesame          | --kafka takes KEY=VALUE
            ingest --pasword=opensesame        | Unknown option '--pasword'
            ingest absent.yaml                 | absent.yaml
            compact                            | Missing required parameter: 'TABLE'
            compact t --parallelism 0          | must be at least 1
            compact t --flink pipeline.max-parallelism=many | --flink pipeline.max-parallelism: Could not parse
            """)
    void aWrongCallIsOneSentenceThatRepeatsNoPassword(String line, String words) {
        assertThatThrownBy(() -> run(line))
                .isInstanceOf(ProgramParametrizationException.class)
                .hasMessageStartingWith("error: ")
                .hasMessageContaining(words)
                .satisfies(failure ->
                        assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain("opensesame"));
    }

    @Test
    void debugLeavesTheFailureToFlinkWhichPrintsItsTrace() {
        assertThatThrownBy(() -> run("ingest --debug")).isInstanceOf(UsageException.class);
    }

    @Test
    void flagsJoinThePipelineFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("pipeline.yaml"), "brokers: 127.0.0.1:1\ntopic: a");

        assertThatThrownBy(() -> run("ingest " + file + " --debug")).hasMessageStartingWith("Missing --table");
        assertThatThrownBy(() -> run("ingest " + file + " --table t --parallelism 0"))
                .hasMessageStartingWith("error: --parallelism is 0");
    }

    @Test
    void eachJobHasItsHelp() throws Exception {
        run("--help");
        run("ingest --help");
        run("compact -h");

        assertThat(out.toString()).containsSubsequence("ingest", "compact", "--until-latest", "--watch");
    }

    @Test
    void aSecretThatIsWrittenOutIsWarnedOfAndAReferenceIsNot() {
        assertThatThrownBy(() -> run("ingest --kafka ssl.key.password=opensesame --kafka client.id=me"
                        + " --kafka ssl.keystore.password=${ABSENT:-x} --registry-option basic.auth.user.info=a:b"))
                .hasMessageContaining("Missing --brokers");

        assertThat(err.toString())
                .hasLineCount(2)
                .contains("--kafka ssl.key.password", "--registry-option basic.auth.user.info")
                .doesNotContain("opensesame");
    }
}
