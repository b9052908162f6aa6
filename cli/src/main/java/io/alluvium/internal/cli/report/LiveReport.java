package io.alluvium.internal.cli.report;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import io.alluvium.internal.table.Table;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A table's latest report. However many pages ask, surveys take a bounded share of the time. */
final class LiveReport {
    private static final Duration SHORTEST_REST = Duration.ofSeconds(1);
    private static final int REST_PER_WORK = 4;

    /** Without a commit a report changes only as things become overdue, are vacuumed, or reach Kafka. */
    private static final Duration LONGEST_UNCHANGED = Duration.ofSeconds(30);

    private final Table table;
    private final Reporter reporter;
    private final Stopwatch age = Stopwatch.createUnstarted();
    private Duration rest = SHORTEST_REST;
    private long version;
    private @Nullable String json;

    LiveReport(Reporter reporter) {
        this.reporter = reporter;
        table = reporter.table();
    }

    String location() {
        return table.location().toString();
    }

    synchronized String json() {
        if (json == null
                || (isOlderThan(rest)
                        && (isOlderThan(LONGEST_UNCHANGED) || table.snapshot().version() != version))) {
            Stopwatch work = Stopwatch.createStarted();
            Report report = reporter.report();
            // The first survey also loads classes and fills caches, so it says little of the next.
            rest = json == null
                    ? rest
                    : Comparators.max(SHORTEST_REST, work.elapsed().multipliedBy(REST_PER_WORK));
            json = Page.toJson(report);
            version = report.version();
            age.reset().start();
        }
        return json;
    }

    private boolean isOlderThan(Duration limit) {
        return age.elapsed().compareTo(limit) > 0;
    }
}
