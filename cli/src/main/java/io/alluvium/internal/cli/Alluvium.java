package io.alluvium.internal.cli;

import io.alluvium.internal.cli.advise.AdviseCommand;
import io.alluvium.internal.cli.broker.BrokerCommand;
import io.alluvium.internal.cli.changes.ChangesCommand;
import io.alluvium.internal.cli.changes.DeleteCommand;
import io.alluvium.internal.cli.config.ConfigCommand;
import io.alluvium.internal.cli.demo.DemoCommand;
import io.alluvium.internal.cli.files.LoadCommand;
import io.alluvium.internal.cli.files.ProduceCommand;
import io.alluvium.internal.cli.ingest.IngestCommand;
import io.alluvium.internal.cli.ingest.OffsetsCommand;
import io.alluvium.internal.cli.ingest.ReplayCommand;
import io.alluvium.internal.cli.ingest.ResetOffsetsCommand;
import io.alluvium.internal.cli.ingest.StatusCommand;
import io.alluvium.internal.cli.inspect.DictionariesCommand;
import io.alluvium.internal.cli.inspect.EstimateCommand;
import io.alluvium.internal.cli.inspect.HistoryCommand;
import io.alluvium.internal.cli.inspect.RowgroupsCommand;
import io.alluvium.internal.cli.inspect.SegmentsCommand;
import io.alluvium.internal.cli.maintain.CompactCommand;
import io.alluvium.internal.cli.maintain.OptimizeCommand;
import io.alluvium.internal.cli.maintain.RebuildCommand;
import io.alluvium.internal.cli.maintain.ReorganizeCommand;
import io.alluvium.internal.cli.maintain.RestoreCommand;
import io.alluvium.internal.cli.maintain.VacuumCommand;
import io.alluvium.internal.cli.maintain.VerifyCommand;
import io.alluvium.internal.cli.query.QueryCommand;
import io.alluvium.internal.cli.report.ReportCommand;
import io.alluvium.internal.cli.report.UiCommand;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Shell;
import java.util.ArrayList;
import java.util.List;

/** The {@code alluvium} program. */
public final class Alluvium {
    private Alluvium() {}

    /** Every command, in the order in which the help lists them. */
    public static List<Class<? extends Action>> commands() {
        List<Class<? extends Action>> commands = new ArrayList<>();
        // Getting rows in
        commands.add(DemoCommand.class);
        commands.add(IngestCommand.class);
        commands.add(ReplayCommand.class);
        commands.add(ResetOffsetsCommand.class);

        commands.add(LoadCommand.class);
        commands.add(ProduceCommand.class);
        commands.add(BrokerCommand.class);

        // Keeping tables in shape
        commands.add(CompactCommand.class);
        commands.add(ReorganizeCommand.class);
        commands.add(RebuildCommand.class);
        commands.add(OptimizeCommand.class);
        commands.add(VacuumCommand.class);
        commands.add(DeleteCommand.class);
        commands.add(RestoreCommand.class);
        commands.add(ConfigCommand.class);

        // Looking inside
        commands.add(QueryCommand.class);
        commands.add(RowgroupsCommand.class);
        commands.add(SegmentsCommand.class);
        commands.add(DictionariesCommand.class);
        commands.add(HistoryCommand.class);
        commands.add(StatusCommand.class);
        commands.add(OffsetsCommand.class);
        commands.add(ChangesCommand.class);
        commands.add(VerifyCommand.class);
        commands.add(AdviseCommand.class);
        commands.add(ReportCommand.class);
        commands.add(UiCommand.class);
        commands.add(EstimateCommand.class);

        commands.add(CompletionCommand.class);
        return commands;
    }

    public static void main(String[] arguments) {
        System.exit(new Shell(commands()).runAsProcess(arguments));
    }
}
