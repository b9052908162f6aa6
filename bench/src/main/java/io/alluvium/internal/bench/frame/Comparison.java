package io.alluvium.internal.bench.frame;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A case's results as a Markdown table, aligned so that it reads well in a terminal too. */
public final class Comparison {
    private final List<List<String>> lines = new ArrayList<>();

    public Comparison(String... headings) {
        lines.add(List.of(headings));
    }

    /** Whole numbers get separators, and others two decimals. */
    public void add(Object... cells) {
        lines.add(Stream.of(cells).map(Comparison::format).toList());
    }

    public void print() {
        List<Integer> widths = new ArrayList<>(Collections.nCopies(lines.get(0).size(), 3));
        for (List<String> line : lines) {
            for (int column = 0; column < line.size(); column++) {
                widths.set(column, Math.max(widths.get(column), line.get(column).length()));
            }
        }
        print(lines.get(0), widths);
        print(widths.stream().map(width -> "-".repeat(width - 1) + ":").toList(), widths);
        lines.subList(1, lines.size()).forEach(line -> print(line, widths));
    }

    private static void print(List<String> cells, List<Integer> widths) {
        StringJoiner line = new StringJoiner(" | ", "| ", " |");
        for (int column = 0; column < cells.size(); column++) {
            line.add(Strings.padStart(cells.get(column), widths.get(column), ' '));
        }
        System.out.println(line);
    }

    private static String format(Object cell) {
        String format = cell instanceof Double ? "%,.2f" : cell instanceof Number ? "%,d" : "%s";
        return String.format(Locale.ROOT, format, cell);
    }
}
