package io.alluvium.internal.cli.inspect;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.repair.RestorableVersions;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.HistoryEntry;
import io.alluvium.internal.table.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "history", description = "Lists a table's versions, newest first, with what each did.")
public final class HistoryCommand implements Action {
    private record Row(
            long version,
            Instant timestamp,
            String operation,
            boolean restorable,
            Map<String, Object> metrics,
            Map<String, String> parameters,
            String engine) {
        static Row of(HistoryEntry entry, RestorableVersions restorable) {
            return new Row(
                    entry.version(),
                    entry.timestamp(),
                    entry.operation(),
                    restorable.contains(entry.version()),
                    // The log spells every metric as text.
                    Maps.transformValues(
                            entry.metrics(), text -> Objects.requireNonNullElse(Longs.tryParse(text), text)),
                    entry.parameters(),
                    entry.engine());
        }
    }

    @Mixin
    private TableArgument argument = new TableArgument();

    @Option(names = "--limit", paramLabel = "N", description = "Only the newest N versions.")
    private int limit = Integer.MAX_VALUE;

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) {
        if (limit < 1) {
            throw new UsageException("--limit is " + limit + ", but must be at least 1.");
        }
        Table table = argument.open();
        List<HistoryEntry> history = new ArrayList<>();
        RestorableVersions restorable = RestorableVersions.amongNewest(table, limit, history::add);
        output.onlyInJson("parameters", "engine");
        output.print(terminal, Row.class, Lists.transform(history, entry -> Row.of(entry, restorable)));
    }
}
