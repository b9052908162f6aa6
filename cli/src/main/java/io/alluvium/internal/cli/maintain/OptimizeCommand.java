package io.alluvium.internal.cli.maintain;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.policy.Goal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "optimize", description = "Packs small files into files of the target size.")
public final class OptimizeCommand implements Action {
    @Mixin
    private Rewriting rewriting = new Rewriting();

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        rewriting.run(terminal, Goal.OPTIMIZE);
    }
}
