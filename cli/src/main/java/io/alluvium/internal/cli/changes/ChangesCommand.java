package io.alluvium.internal.cli.changes;

import com.google.common.collect.AbstractIterator;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.changes.ChangeFeed;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    public void run(Terminal terminal) throws IOException {
        Table table = argument.open();
        try (ChangeFeed feed =
                ChangeFeed.open(table, from, to == null ? table.snapshot().version() : to)) {
            output.print(terminal, feed.schema().names(), new FeedRows(feed));
        }
    }

    /** Structs become maps, so that their fields are printed with names. */
    private static @Nullable Object named(DataType type, @Nullable Object value) {
        Map<@Nullable Object, @Nullable Object> members = new LinkedHashMap<>();
        if (type instanceof StructType struct && value instanceof List<?> fields) {
            for (int index = 0; index < struct.size(); index++) {
                members.put(
                        struct.field(index).name(), named(struct.field(index).type(), fields.get(index)));
            }
            return members;
        }
        if (type instanceof MapType map && value instanceof Map<?, ?> entries) {
            entries.forEach((key, mapped) -> members.put(named(map.key(), key), named(map.value(), mapped)));
            return members;
        }
        if (type instanceof ArrayType array && value instanceof List<?> elements) {
            return elements.stream()
                    .map(element -> named(array.element(), element))
                    .toList();
        }
        return value;
    }

    private static final class FeedRows extends AbstractIterator<List<?>> {
        private final ChangeFeed feed;
        private @Nullable StructVector batch;
        private int next;

        FeedRows(ChangeFeed feed) {
            this.feed = feed;
        }

        @Override
        protected @Nullable List<?> computeNext() {
            if (batch == null || next == batch.size()) {
                batch = feed.next();
                next = 0;
            }
            if (batch == null) {
                return endOfData();
            }
            int row = next++;
            return batch.children().stream()
                    .map(column -> named(column.type(), Values.get(column, row)))
                    .toList();
        }
    }
}
