package io.alluvium.internal.cli.report;

import io.alluvium.internal.cli.advise.FilterColumns;
import io.alluvium.internal.cli.advise.Leaf;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.pipeline.KafkaOptions;
import io.alluvium.internal.table.Table;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine.Mixin;

/** The options that {@code report} and {@code ui} share. */
final class PageOptions {
    @Mixin
    private FilterColumns filters = new FilterColumns();

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    /** @param among all the tables of the page, of which each filter column need only be in one */
    Reporter reporter(Table table, List<Table> among) {
        List<String> names = filters.names().stream()
                .filter(name -> has(table, name) || among.stream().noneMatch(other -> has(other, name)))
                .toList();
        return new Reporter(table, names, kafka.optionalConnection().orElse(null));
    }

    private static boolean has(Table table, String column) {
        try {
            return Leaf.exists(table.snapshot(), column);
        } catch (AlluviumException | UncheckedIOException unreadable) {
            return false;
        }
    }
}
