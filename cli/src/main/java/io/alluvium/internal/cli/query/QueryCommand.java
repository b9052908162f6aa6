package io.alluvium.internal.cli.query;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.CsvOutput;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.PrivateFiles;
import io.alluvium.internal.cli.shell.Scratch;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.cli.shell.VersionChoice;
import io.alluvium.internal.columnar.type.StructType;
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
        try (Scratch scratch = Scratch.of("query");
                BlockCache cache = new BlockCache(folder, cacheBytes, terminal::warn);
                DuckDb engine = new DuckDb(scratch.folder().resolve("spill"))) {
            Thread thread = Thread.currentThread();
            terminal.onInterrupt(() -> {
                thread.interrupt();
                engine.cancel();
            });
            answer(terminal, engine, new TableFiles(snapshot, cache, scratch));
        } catch (IOException | SQLException | InterruptedException | RuntimeException e) {
            if (terminal.isInterrupted()) {
                throw new AlluviumException("Interrupted, so the result is cut short.");
            }
            throw e;
        }
    }

    private void answer(Terminal terminal, DuckDb engine, TableFiles files)
            throws IOException, SQLException, InterruptedException {
        TableSnapshot snapshot = files.snapshot();
        StructType schema = TableView.schemaOf(snapshot);
        Query query = new Query(engine, sql, schema);
        Demand demand = noSkipping ? Demand.everything(schema) : Demand.of(engine, sql, schema);
        Selection selection = Selection.of(new Pruner(schema, demand.rows()), files);
        if (explain) {
            output.printOne(terminal, Explanation.of(selection, files));
            return;
        }
        List<TableFiles.Piece> pieces = files.pieces(selection, demand.columns());
        TableView view = new TableView(snapshot, files.scratch());
        Iterator<List<?>> rows = query.run(pieces.isEmpty() ? null : view.select(pieces));
        if (csv.isChosen()) {
            csv.print(terminal, query.columns(), rows);
        } else {
            output.print(terminal, query.columns(), rows);
        }
    }
}
