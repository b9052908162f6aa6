package io.alluvium.internal.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableListMultimap;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import org.apache.flink.util.FlinkException;
import org.apache.flink.util.SerializedThrowable;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

class ShellTest {
    private static Action body = terminal -> {};

    @Command(name = "sample", description = "Does what the test says.")
    static final class Sample implements Action {
        @Option(names = "--brokers")
        String brokers;

        @Option(names = "--kafka")
        Map<String, String> properties;

        @Override
        public void run(Terminal terminal) throws Exception {
            body.run(terminal);
        }
    }

    private static Running start(Action action, Object... arguments) {
        body = action;
        return Cli.startIn(new Shell(ImmutableListMultimap.of("Try it", Sample.class)), arguments);
    }

    private static Outcome call(Object... arguments) {
        return start(terminal -> terminal.print("done"), arguments).finish();
    }

    private static Outcome throwing(Exception thrown, Object... options) {
        Action action = terminal -> {
            throw thrown;
        };
        return start(action, "sample", List.of(options)).finish();
    }

    @Test
    void resultsGoToStandardOutput() {
        assertThat(call("sample")).isEqualTo(new Outcome(0, "done\n", ""));
    }

    @Test
    void helpIsAResultOnlyWhenAskedFor() {
        assertThat(call("--help").succeeded().out())
                .containsSubsequence("Try it:", "sample", "Does what the test says.");
        assertThat(call("sample", "--help").succeeded().out()).contains("--brokers", "--debug");
        assertThat(call("help", "sample").succeeded().out()).contains("--brokers");
        assertThat(call("--version").succeeded().out()).startsWith("alluvium ");
        assertThat(call().status()).isEqualTo(2);
        assertThat(call().err()).contains("Usage: alluvium");
    }

    @Test
    void aMisspeltWordGetsASuggestion() {
        call("smaple").failed(2, "Unknown command 'smaple'. Did you mean sample?");
        call("sample", "--broker", "b").failed(2, "Did you mean --brokers?", "alluvium sample --help");
        assertThat(call("xylophone").failed(2).err()).doesNotContain("Did you mean");
    }

    @Test
    void aWrongCallDoesNotRepeatValuesThatMayBeSecret() {
        assertThat(call("sample", "--kafak", "password=hunter2").failed(2).err())
                .doesNotContain("hunter2");
        assertThat(call("sample", "--kafka", "password:hunter2")
                        .failed(2, "--kafka takes KEY=VALUE")
                        .err())
                .doesNotContain("hunter2");
        assertThat(call("sample", "password=hunter2").failed(2).err()).doesNotContain("hunter2");
    }

    @Test
    void anErrorThatRepeatsAUrlHidesTheSignatureOfItsSasToken() {
        call("sample", "--debug=az://box/t?sv=1&sig=hush%3D&sp=r").failed(2, "'az://box/t?sv=1&sig=HIDDEN&sp=r'");
    }

    @Test
    void theParserDoesNotWarnOfUnbalancedQuotesInAPassword() {
        PrintStream original = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true, UTF_8));
        try {
            call("sample", "--kafka", "sasl.jaas.config=x required password=\"\" hunter2\";");
        } finally {
            System.setErr(original);
        }
        assertThat(printed.toString(UTF_8)).isEmpty();
    }

    @Test
    void ourMessageIsFoundInsideTheWrappersOfFlinkAndExecutors() {
        Exception inJob = new FlinkException("Job failed", new AlluviumException("The topic is gone."));
        assertThat(throwing(new ExecutionException(new SerializedThrowable(inJob))))
                .isEqualTo(new Outcome(1, "", "error: The topic is gone.\n"));
        throwing(new ExecutionException(new UsageException("No such setting."))).failed(2, "No such setting.");
    }

    @Test
    void inputOutputErrorsNameTheFileAndTheCause() {
        throwing(new UncheckedIOException(new NoSuchFileException("a.avro")))
                .failed(1, "error: a.avro: no such file or folder\n");
        throwing(new UncheckedIOException("Cannot write t/f", new IOException("No space left on device")))
                .failed(1, "error: Cannot write t/f: No space left on device\n");
    }

    @Test
    void runningOutOfMemoryNamesTheWayOut() {
        throwing(new ExecutionException(new OutOfMemoryError("Java heap space")))
                .failed(1, "out of memory", "JAVA_OPTS");
    }

    @Test
    void aStackTraceIsShownOnlyWithDebug() {
        assertThat(throwing(new IllegalStateException("odd")).err())
                .contains("odd", "--debug")
                .hasLineCount(1);
        assertThat(throwing(new IllegalStateException("odd"), "--debug").err()).contains("at io.alluvium");
    }

    @Test
    void aMessageCannotCarryControlCodes() {
        throwing(new AlluviumException("Field \u001b[2J is odd.")).failed(1, "Field \\u001b[2J is odd.");
    }

    @Test
    void aCommandThatHandlesCtrlCEndsWithSuccess() {
        Running command = start(
                terminal -> {
                    CountDownLatch stop = new CountDownLatch(1);
                    terminal.onInterrupt(stop::countDown);
                    terminal.notice("ready");
                    stop.await();
                    terminal.print("committed");
                },
                "sample");
        command.untilPrinted("ready");
        assertThat(command.stop().succeeded().out()).isEqualTo("committed\n");
    }

    @Test
    void anyOtherCommandIsInterruptedAndFails() {
        Running command = start(
                terminal -> {
                    terminal.notice("ready");
                    new CountDownLatch(1).await();
                },
                "sample");
        command.untilPrinted("ready");
        command.stop().failed(1, "Interrupted");
    }
}
