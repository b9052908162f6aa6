package io.alluvium.internal.cli.maintain;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.policy.Goal;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "optimize", description = "Packs small files into files of the target size, clustering them if asked.")
public final class OptimizeCommand implements Action {
    @Mixin
    private Rewriting rewriting = new Rewriting();

    @Option(
            names = "--zorder",
            paramLabel = "COLUMN[,COLUMN...]",
            description =
                    "Sorts all rows of each partition by these columns together, so that a filter on any of them skips most rowgroups.")
    private @Nullable List<String> zorder;

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        rewriting.run(terminal, Goal.OPTIMIZE, zorder);
    }
}
