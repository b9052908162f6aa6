package io.alluvium.internal.cli.inspect;

import static io.alluvium.internal.table.settings.NamedColumns.isWithin;

import com.google.common.collect.Lists;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.Segment;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.settings.ColumnList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that list segments, which they read from the footers of the table's compressed rowgroups. */
public abstract class SegmentListing implements Action {
    record Located(int rowgroup, Segment segment) {}

    @Mixin
    private TableArgument table = new TableArgument();

    @Mixin
    private RowgroupChoice rowgroups = new RowgroupChoice();

    @Option(
            names = "--columns",
            paramLabel = "C[,C...]",
            description = "Only these columns, with the fields inside them.")
    private List<String> typed = new ArrayList<>();

    @Mixin
    private Output output = new Output();

    abstract void print(Terminal terminal, Output output, List<Located> segments);

    @Override
    public void run(Terminal terminal) throws IOException {
        TableSnapshot snapshot = table.open().snapshot();
        List<String> columns = ColumnList.parse(String.join(",", typed));
        for (String column : columns) {
            if (snapshot.schema().names().stream().noneMatch(name -> isWithin(column, name))) {
                throw new UsageException(snapshot.table().location() + " has no column " + column + "."
                        + Spelling.hint(column, snapshot.schema().names()));
            }
        }
        List<RowgroupChoice.Numbered> compressed = rowgroups.live(snapshot).stream()
                .filter(entry -> entry.rowgroup().state() == RowgroupState.COMPRESSED)
                .toList();
        if (compressed.isEmpty()) {
            terminal.notice("Only compressed rowgroups have segments, and there is none yet."
                    + " To compress the deltastore: "
                    + ShellWords.line("alluvium", "reorganize", snapshot.table().location(), "--compress-all"));
        }
        List<Located> found = new ArrayList<>();
        for (RowgroupChoice.Numbered entry : compressed) {
            for (Segment segment : segments(snapshot, entry.rowgroup().slices().get(0))) {
                if (columns.isEmpty() || columns.stream().anyMatch(name -> isWithin(segment.column(), name))) {
                    found.add(new Located(entry.number(), segment));
                }
            }
        }
        print(terminal, output, found);
    }

    /** Another engine's file counts as one rowgroup, however many Parquet row groups it has. */
    private static List<Segment> segments(TableSnapshot snapshot, FileSlice slice) throws IOException {
        List<Segment> segments = new ArrayList<>();
        try (RowgroupFileReader file = TableReader.openFile(snapshot, slice.file())) {
            for (int index : file.rowgroupsStartingIn(slice.fromRow(), slice.toRow())) {
                segments.addAll(file.segments(index, true));
            }
        }
        return segments;
    }

    @Command(name = "segments", description = "Lists how each column of each compressed rowgroup is stored.")
    public static final class Segments extends SegmentListing {
        private record SegmentRow(
                int rowgroup,
                String column,
                String encoding,
                String codec,
                @Nullable Long nullCount,
                long sizeInBytes,
                @Nullable Object min,
                @Nullable Object max) {}

        @Override
        void print(Terminal terminal, Output output, List<Located> segments) {
            output.print(
                    terminal, SegmentRow.class, Lists.transform(segments, each -> row(each.rowgroup, each.segment)));
        }

        private static SegmentRow row(int rowgroup, Segment segment) {
            return new SegmentRow(
                    rowgroup,
                    segment.column(),
                    segment.encoding(),
                    segment.codec(),
                    segment.nullCount(),
                    segment.bytes(),
                    segment.min(),
                    segment.max());
        }
    }

    @Command(name = "dictionaries", description = "Lists the dictionaries of the segments that have one.")
    public static final class Dictionaries extends SegmentListing {
        private record DictionaryRow(int rowgroup, String column, int entryCount, long sizeInBytes) {}

        @Override
        void print(Terminal terminal, Output output, List<Located> segments) {
            List<DictionaryRow> rows = segments.stream()
                    .map(each -> row(each.rowgroup, each.segment))
                    .filter(row -> row.entryCount > 0)
                    .toList();
            output.print(terminal, DictionaryRow.class, rows);
        }

        private static DictionaryRow row(int rowgroup, Segment segment) {
            return new DictionaryRow(
                    rowgroup, segment.column(), segment.dictionaryEntries(), segment.dictionaryBytes());
        }
    }
}
