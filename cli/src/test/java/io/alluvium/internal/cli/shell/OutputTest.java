package io.alluvium.internal.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class OutputTest {
    private record Row(String name, long totalRows, long version, Instant closedTime, Map<String, String> partition) {}

    private static final List<Row> ROWS = List.of(
            new Row("a", 1_048_576, 1234, Instant.EPOCH, Map.of("day", "1")),
            new Row("\u001b[2J\n\u009b", 7, 5, null, Map.of()));

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), false);
    private final Output json = CommandLine.populateCommand(new Output(), "--json");

    @Test
    void aTableAlignsItsColumnsAndSpellsOutControlCodes() throws IOException {
        new Output().print(terminal, Row.class, ROWS);
        assertThat(out.toString()).isEqualTo("""
                name               total_rows  version  closed_time           partition
                a                   1,048,576     1234  1970-01-01T00:00:00Z  day=1
                \\u001b[2J\\n\\u009b           7        5  -                     -
                """);
    }

    @Test
    void jsonIsOneArrayOfObjects() throws IOException {
        json.print(terminal, Row.class, ROWS);
        assertThat(out.toString()).isEqualTo("""
                [
                  {"name":"a","total_rows":1048576,"version":1234,"closed_time":"1970-01-01T00:00:00Z",\
                "partition":{"day":"1"}},
                  {"name":"\\u001B[2J\\n\\u009B","total_rows":7,"version":5,"closed_time":null,"partition":{}}
                ]
                """);
    }

    @Test
    void noRowsGiveAnEmptyArrayOrTheHeadings() throws IOException {
        json.print(terminal, Row.class, List.of());
        new Output().print(terminal, Row.class, List.of());
        assertThat(out.toString()).isEqualTo("[]\nname  total_rows  version  closed_time  partition\n");
    }

    @Test
    void oneRecordIsAnObjectOrALinePerField() throws IOException {
        json.printOne(terminal, ROWS.get(0));
        new Output().printOne(terminal, ROWS.get(0));
        assertThat(out.toString()).startsWith("{\"name\":\"a\",").contains("\ntotal_rows   1,048,576\n");
    }

    @Test
    void aTableOfManyPagesLosesNoRow() throws IOException {
        new Output()
                .print(
                        terminal,
                        List.of("n"),
                        IntStream.range(0, 2500).mapToObj(List::of).iterator());
        assertThat(out.toString()).hasLineCount(2501).endsWith("2499\n");
    }

    @Test
    void plainProgressIsSilentWhileNothingChanges() {
        try (ProgressLine progress = terminal.progress("Ingesting")) {
            progress.update(1000, 5000);
            progress.show(System.nanoTime());
            progress.show(System.nanoTime());
        }
        assertThat(err.toString()).matches("Ingesting: 1,000 rows, [\\d,]+ rows/s, lag 5,000\n");
    }

    @Test
    void progressOnATerminalMakesWayForMessages() {
        Terminal interactive = new Terminal(new PrintWriter(out), new PrintWriter(err), true);
        try (ProgressLine progress = interactive.progress("Loading")) {
            progress.add(7);
            progress.show(System.nanoTime());
            interactive.warn("odd");
        }
        assertThat(err.toString()).contains("Loading: 7 rows").contains(" rows/s\r\u001b[Kwarning: odd\n");
    }
}
