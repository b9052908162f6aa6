package io.alluvium.internal.cli;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimap;
import io.alluvium.internal.cli.advise.AdviseCommand;
import io.alluvium.internal.cli.broker.BrokerCommand;
import io.alluvium.internal.cli.changes.AlterCommand;
import io.alluvium.internal.cli.changes.ChangesCommand;
import io.alluvium.internal.cli.changes.DeleteCommand;
import io.alluvium.internal.cli.changes.EraseCommand;
import io.alluvium.internal.cli.changes.UpdateCommand;
import io.alluvium.internal.cli.config.ConfigCommand;
import io.alluvium.internal.cli.demo.DemoCommand;
import io.alluvium.internal.cli.files.LoadCommand;
import io.alluvium.internal.cli.files.ProduceCommand;
import io.alluvium.internal.cli.ingest.IngestCommand;
import io.alluvium.internal.cli.ingest.OffsetsCommand;
import io.alluvium.internal.cli.ingest.ReplayCommand;
import io.alluvium.internal.cli.ingest.ResetOffsetsCommand;
import io.alluvium.internal.cli.inspect.EstimateCommand;
import io.alluvium.internal.cli.inspect.HistoryCommand;
import io.alluvium.internal.cli.inspect.RowgroupsCommand;
import io.alluvium.internal.cli.inspect.SegmentListing;
import io.alluvium.internal.cli.maintain.CompactCommand;
import io.alluvium.internal.cli.maintain.PublishCommand;
import io.alluvium.internal.cli.maintain.RestoreCommand;
import io.alluvium.internal.cli.maintain.RewriteCommand;
import io.alluvium.internal.cli.maintain.VacuumCommand;
import io.alluvium.internal.cli.maintain.VerifyCommand;
import io.alluvium.internal.cli.query.QueryCommand;
import io.alluvium.internal.cli.report.ReportCommand;
import io.alluvium.internal.cli.report.UiCommand;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Shell;
import io.alluvium.internal.cli.status.StatusCommand;
import java.util.List;

/** The {@code alluvium} program. */
public final class Alluvium {
    private Alluvium() {}

    /** Every command, under its heading in the help. */
    public static Multimap<String, Class<? extends Action>> commands() {
        return ImmutableListMultimap.<String, Class<? extends Action>>builder()
                .putAll("Try it", List.of(DemoCommand.class, BrokerCommand.class, ProduceCommand.class))
                .putAll(
                        "Get rows in",
                        List.of(IngestCommand.class, LoadCommand.class, ReplayCommand.class, ResetOffsetsCommand.class))
                .putAll("Read rows", List.of(QueryCommand.class, ChangesCommand.class, PublishCommand.class))
                .putAll(
                        "Watch tables",
                        List.of(
                                StatusCommand.class,
                                OffsetsCommand.class,
                                AdviseCommand.class,
                                UiCommand.class,
                                ReportCommand.class,
                                VerifyCommand.class))
                .putAll(
                        "Change a table",
                        List.of(
                                ConfigCommand.class,
                                AlterCommand.class,
                                UpdateCommand.class,
                                DeleteCommand.class,
                                EraseCommand.class,
                                RestoreCommand.class))
                .putAll(
                        "Keep it in shape",
                        List.of(
                                CompactCommand.class,
                                RewriteCommand.Reorganize.class,
                                RewriteCommand.Rebuild.class,
                                RewriteCommand.Optimize.class,
                                VacuumCommand.class))
                .putAll(
                        "Look inside",
                        List.of(
                                RowgroupsCommand.class,
                                SegmentListing.Segments.class,
                                SegmentListing.Dictionaries.class,
                                HistoryCommand.class,
                                EstimateCommand.class))
                .put("Set up a shell", CompletionCommand.class)
                .build();
    }

    public static void main(String[] arguments) {
        System.exit(new Shell(commands()).runAsProcess(arguments));
    }
}
