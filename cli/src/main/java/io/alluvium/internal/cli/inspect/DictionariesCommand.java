package io.alluvium.internal.cli.inspect;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.columnar.parquet.Segment;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "dictionaries", description = "Lists the dictionaries of the segments that have one.")
public final class DictionariesCommand implements Action {
    private record Row(int rowgroup, String column, int entryCount, long sizeInBytes) {
        static Row of(SegmentChoice.Located located) {
            Segment segment = located.segment();
            return new Row(
                    located.rowgroup(), segment.column(), segment.dictionaryEntries(), segment.dictionaryBytes());
        }
    }

    @Mixin
    private SegmentChoice choice = new SegmentChoice();

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) throws IOException {
        List<Row> rows = choice.read(terminal).stream()
                .map(Row::of)
                .filter(row -> row.entryCount() > 0)
                .toList();
        output.print(terminal, Row.class, rows);
    }
}
