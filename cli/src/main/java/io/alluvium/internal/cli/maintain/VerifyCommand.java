package io.alluvium.internal.cli.maintain;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.ProgressLine;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.repair.Verifier;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.text.Text;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "verify", description = "Checks that the table's files are what its log says. Exits 1 if any is not.")
public final class VerifyCommand implements Action {
    @Mixin
    private TableArgument argument = new TableArgument();

    @Option(names = "--deep", description = "Decodes every page too, which checks its checksum.")
    private boolean deep;

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) {
        TableSnapshot snapshot = argument.open().snapshot();
        List<Verifier.Fault> faults;
        terminal.onInterrupt(() -> {});
        try (ProgressLine progress = terminal.progress("Verifying")) {
            faults = new Verifier(snapshot, deep).verify(file -> progress.add(file.rows()), terminal::isInterrupted);
        }
        if (terminal.isInterrupted()) {
            throw new AlluviumException("Stopped before every file was checked.");
        }
        if (output.isJson() || !faults.isEmpty()) {
            output.print(terminal, Verifier.Fault.class, faults);
        } else {
            terminal.print("No faults in version " + snapshot.version() + ": "
                    + Text.count(snapshot.files().size(), "file") + ", " + Text.count(snapshot.liveRows(), "row")
                    + ".");
        }
        if (!faults.isEmpty()) {
            throw new AlluviumException(snapshot.table().location() + " has " + Text.count(faults.size(), "faulty file")
                    + ". Put back good copies, or 'alluvium restore' a version from before they were written.");
        }
    }
}
