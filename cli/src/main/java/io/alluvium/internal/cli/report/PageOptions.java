package io.alluvium.internal.cli.report;

import io.alluvium.internal.cli.advise.FilterColumns;
import io.alluvium.internal.jobs.kafka.KafkaOptions;
import io.alluvium.internal.table.Table;
import picocli.CommandLine.Mixin;

/** The options that {@code report} and {@code ui} share. */
final class PageOptions {
    @Mixin
    private FilterColumns filters = new FilterColumns();

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    Reporter reporter(Table table) {
        return new Reporter(table, filters.names(), kafka.optionalConnection().orElse(null));
    }
}
