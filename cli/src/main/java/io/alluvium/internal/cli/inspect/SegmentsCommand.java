package io.alluvium.internal.cli.inspect;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.columnar.parquet.Segment;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "segments", description = "Lists how each column of each compressed rowgroup is stored.")
public final class SegmentsCommand implements Action {
    private record Row(
            int rowgroup,
            String column,
            String encoding,
            String codec,
            @Nullable Long nullCount,
            long sizeInBytes,
            @Nullable Object min,
            @Nullable Object max) {
        static Row of(SegmentChoice.Located located) {
            Segment segment = located.segment();
            return new Row(
                    located.rowgroup(),
                    segment.column(),
                    segment.encoding(),
                    segment.codec(),
                    segment.nullCount(),
                    segment.bytes(),
                    segment.min(),
                    segment.max());
        }
    }

    @Mixin
    private SegmentChoice choice = new SegmentChoice();

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) throws IOException {
        output.print(
                terminal, Row.class, choice.read(terminal).stream().map(Row::of).toList());
    }
}
