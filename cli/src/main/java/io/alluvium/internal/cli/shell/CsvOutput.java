package io.alluvium.internal.cli.shell;

import static java.util.stream.Collectors.joining;

import io.alluvium.internal.text.Text;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin of a command that can print CSV. A null is an empty field, and empty text is a pair of quotes. */
public final class CsvOutput {
    /** What a spreadsheet would run. A number with its sign, and a lone character, are harmless. */
    private static final Pattern FORMULA = Pattern.compile("(?s)(?![+-][\\d.]+$)[=+\\-@\t\r].+");

    @Option(names = "--csv", description = "Prints CSV instead of a table.")
    private boolean csv;

    @Option(
            names = "--verbatim",
            description = "In CSV, puts no ' before text that a spreadsheet would run as a formula.")
    private boolean verbatim;

    private long defused;

    public boolean isChosen() {
        return csv;
    }

    public void print(Terminal terminal, List<String> columns, Iterator<? extends List<?>> rows) {
        PrintWriter out = terminal.out();
        out.println(line(columns));
        for (long row = 1; (row % Output.ROWS_PER_FLUSH != 0 || !out.checkError()) && rows.hasNext(); row++) {
            out.println(line(rows.next()));
        }
        out.flush();
        if (defused > 0) {
            terminal.warn("Put a ' before " + Text.count(defused, "value")
                    + " that a spreadsheet would run as a formula. --verbatim leaves them as they are.");
        }
    }

    private String line(List<?> values) {
        return values.stream().map(this::field).collect(joining(","));
    }

    private String field(@Nullable Object value) {
        if (value == null) {
            return "";
        }
        String text = spell(value);
        if (!verbatim && value instanceof String && FORMULA.matcher(text).matches()) {
            text = "'" + text;
            defused++;
        }
        return text.isEmpty() ? "\"\"" : StringEscapeUtils.escapeCsv(text);
    }

    private static String spell(Object value) {
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof List<?> || value instanceof Map<?, ?> ? Output.toJson(value) : value.toString();
    }
}
