package io.alluvium.internal.cli.maintain;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.policy.Goal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "rebuild", description = "Rewrites every row into full rowgroups, while writers carry on.")
public final class RebuildCommand implements Action {
    @Mixin
    private Rewriting rewriting = new Rewriting();

    @Option(
            names = "--archive",
            description = "Compresses harder, for rows that are seldom read. The table's setting stays as it is.")
    private boolean archive;

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        rewriting.run(terminal, archive ? Goal.REBUILD_ARCHIVE : Goal.REBUILD);
    }
}
