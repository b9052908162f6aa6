package io.alluvium.internal.cli.maintain;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.policy.Goal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "reorganize",
        description = "Compresses closed rowgroups now, whatever the delay, then purges and merges.")
public final class ReorganizeCommand implements Action {
    @Mixin
    private Rewriting rewriting = new Rewriting();

    @Option(names = "--compress-all", description = "Compresses the open rowgroups too.")
    private boolean compressAll;

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        rewriting.run(terminal, compressAll ? Goal.COMPRESS_ALL : Goal.REORGANIZE);
    }
}
