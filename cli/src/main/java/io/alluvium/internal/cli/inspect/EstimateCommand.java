package io.alluvium.internal.cli.inspect;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.ProgressLine;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.estimate.Estimator;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.settings.Settings;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "estimate",
        description = "Predicts a table's size after a rebuild, under each compression and with row reordering.")
public final class EstimateCommand implements Action {
    private record Row(
            String compression,
            long currentBytes,
            long estimatedBytes,
            long withoutReorderingBytes,
            long withReorderingBytes) {}

    @Mixin
    private TableArgument table = new TableArgument();

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) throws IOException {
        TableSnapshot snapshot = table.open().snapshot();
        List<Row> rows;
        try (ProgressLine progress = terminal.progress("Sampling")) {
            rows = Estimator.estimate(snapshot, progress::add).stream()
                    .map(estimate -> new Row(
                            Settings.COMPRESSION.format(estimate.compression()),
                            snapshot.bytes(),
                            estimate.bytes(),
                            estimate.withoutReordering(),
                            estimate.withReordering()))
                    .toList();
        }
        output.print(terminal, Row.class, rows);
    }
}
