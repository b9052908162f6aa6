package io.alluvium.internal.cli.query;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.CsvOutput;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.PrivateFiles;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.cli.shell.VersionChoice;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.skipping.Pruner;
import io.alluvium.internal.text.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "query", description = "Runs a SELECT on the table, which is named t, in DuckDB's dialect.")
public final class QueryCommand implements Action {
    @Mixin
    private TableArgument argument = new TableArgument();

    @Parameters(index = "1", paramLabel = "SQL", description = "Such as \"SELECT count(*) FROM t\".")
    private String sql = "";

    @Mixin
    private VersionChoice version = new VersionChoice();

    @Option(names = "--explain", description = "Prints what the query would read and skip, without running it.")
    private boolean explain;

    @Option(names = "--no-skipping", description = "Hands DuckDB every file, whatever its partition and statistics.")
    private boolean noSkipping;

    @Mixin
    private Output output = new Output();

    @Mixin
    private CsvOutput csv = new CsvOutput();

    @Option(
            names = "--cache-dir",
            paramLabel = "DIR",
            description = "Where parts of remote files are kept. Default: ~/.alluvium/cache.")
    private @Nullable Path cacheFolder;

    @Option(names = "--cache-size", paramLabel = "SIZE", description = "The most that is kept there. Default: 2GB.")
    private String cacheSize = "2GB";

    @Override
    public void run(Terminal terminal) throws IOException, SQLException, InterruptedException {
        if (csv.isChosen() && (output.isJson() || explain)) {
            throw new UsageException("--csv goes with neither --json nor --explain. Leave one of them out.");
        }
        Path folder = cacheFolder != null ? cacheFolder : PrivateFiles.home().resolve("cache");
        long cacheBytes = Sizes.parse(cacheSize);
        Table table = argument.open();
        TableSnapshot snapshot = version.isGiven() ? table.snapshot(version.in(table)) : table.snapshot();
        try (Scratch scratch = new Scratch();
                BlockCache cache = new BlockCache(folder, cacheBytes, terminal::warn);
                DuckDb engine = new DuckDb(scratch.spillFolder())) {
            Thread thread = Thread.currentThread();
            terminal.onInterrupt(() -> {
                thread.interrupt();
                engine.cancel();
            });
            answer(
                    terminal,
                    snapshot,
                    new Query(engine, sql, TableView.schemaOf(snapshot)),
                    new TableFiles(snapshot, cache, scratch),
                    scratch);
        } catch (IOException | SQLException | InterruptedException | RuntimeException e) {
            if (terminal.isInterrupted()) {
                throw new AlluviumException("Interrupted, so the result is cut short.");
            }
            throw e;
        }
    }

    private void answer(Terminal terminal, TableSnapshot snapshot, Query query, TableFiles files, Scratch scratch)
            throws IOException, SQLException, InterruptedException {
        Demand demand = noSkipping ? Demand.everything(TableView.schemaOf(snapshot)) : query.demand();
        Selection selection = Selection.of(snapshot, new Pruner(TableView.schemaOf(snapshot), demand.rows()), files);
        if (explain) {
            output.printOne(terminal, Explanation.of(snapshot.version(), selection, files));
            return;
        }
        List<Piece> pieces = files.pieces(selection, demand.columns());
        Iterator<List<?>> rows = query.run(pieces.isEmpty() ? null : new TableView(snapshot, scratch).select(pieces));
        if (csv.isChosen()) {
            csv.print(terminal, query.columns(), rows);
        } else {
            output.print(terminal, query.columns(), rows);
        }
    }
}
