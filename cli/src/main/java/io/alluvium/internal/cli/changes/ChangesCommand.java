package io.alluvium.internal.cli.changes;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.changes.ChangeFeed;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "changes", description = "Prints the rows that commits inserted, updated and deleted.")
public final class ChangesCommand implements Action {
    @Mixin
    private TableArgument argument = new TableArgument();

    @Option(names = "--from", required = true, paramLabel = "V", description = "The first version to include.")
    private long from;

    @Option(names = "--to", paramLabel = "V", description = "The last version to include. Default: the latest.")
    private @Nullable Long to;

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) {
        Table table = argument.open();
        long last = to == null ? table.snapshot().version() : to;
        try (ChangeFeed feed = ChangeFeed.open(table, from, last)) {
            Stream<List<?>> rows = Stream.iterate(feed.next(), Objects::nonNull, previous -> feed.next())
                    .flatMap(batch -> IntStream.range(0, batch.size()).mapToObj(row -> cells(batch, row)));
            output.print(terminal, feed.schema().names(), rows.iterator());
        }
    }

    private static List<?> cells(StructVector batch, int row) {
        return batch.children().stream().map(column -> named(column, row)).toList();
    }

    /** Structs become maps, so that their fields are printed with names. */
    private static @Nullable Object named(Vector vector, int row) {
        if (vector.isNull(row) || !vector.type().isNested()) {
            return Values.get(vector, row);
        }
        Map<@Nullable Object, @Nullable Object> members = new LinkedHashMap<>();
        if (vector instanceof StructVector struct) {
            struct.schema().names().forEach(name -> members.put(name, named(struct.child(members.size()), row)));
            return members;
        }
        ListVector list = (ListVector) vector;
        IntStream elements = IntStream.range(list.offsets()[row], list.offsets()[row + 1]);
        if (list.type() instanceof MapType) {
            StructVector entries = (StructVector) list.elements();
            elements.forEach(entry -> members.put(named(entries.child(0), entry), named(entries.child(1), entry)));
            return members;
        }
        return elements.mapToObj(element -> named(list.elements(), element)).toList();
    }
}
