package io.alluvium.internal.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.List;

/** What a real shell makes of a suggested command line. */
public final class Pasted {
    /** Stand-ins that print each call: its name and arguments with a NUL after each, and then a record separator. */
    private static final String PROGRAMS = """
            record() { printf '%s\\0' "$@"; printf '\\036'; }
            alias alluvium='record alluvium' spark-sql='record spark-sql'
            eval "$LINE"
            """;

    private Pasted() {}

    /** Each program that the line would run, with its arguments. */
    public static List<List<String>> calls(String line) throws IOException {
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", PROGRAMS).redirectErrorStream(true);
        shell.environment().put("LINE", line);
        String printed = new String(shell.start().getInputStream().readAllBytes(), UTF_8);
        assertThat(printed).endsWith("\u001e");
        return Splitter.on('\u001e')
                .omitEmptyStrings()
                .splitToStream(printed)
                .map(call -> Splitter.on('\0').splitToList(call.substring(0, call.length() - 1)))
                .toList();
    }

    /** Runs the command that ends a message, after a colon. */
    public static void runFrom(String message) throws IOException {
        assertThat(message).contains(": alluvium ");
        run(message.substring(message.indexOf(": alluvium ") + 2)
                .lines()
                .findFirst()
                .orElseThrow());
    }

    /** Runs a line of Alluvium's commands, each of which has to succeed. */
    public static void run(String line) throws IOException {
        for (List<String> call : calls(line)) {
            assertThat(call).first().isEqualTo("alluvium");
            Cli.run(call.subList(1, call.size())).succeeded();
        }
    }
}
