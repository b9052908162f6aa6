package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.vacuum.VacuumResult;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.Wording;
import io.alluvium.internal.sink.metrics.MetricGroups;
import io.alluvium.internal.storage.TableLocation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes what the job does to the log, counts it, and passes it all on. */
final class JobListener implements Listener {
    private static final Logger LOG = LoggerFactory.getLogger(JobListener.class);

    private final Listener next;
    private final Wording wording;
    private final MetricGroup operator;
    private final Map<TableLocation, Counters> metrics = new ConcurrentHashMap<>();

    JobListener(Listener next, Wording wording, MetricGroup operator) {
        this.wording = wording;
        this.next = next;
        this.operator = operator;
    }

    /** Registers them on the first call. A monitor sees a counter's first rise only if it has seen its zero. */
    Counters metricsOf(TableLocation table) {
        return metrics.computeIfAbsent(table, place -> new Counters(MetricGroups.ofTable(operator, place)));
    }

    int failures() {
        return metrics.values().stream()
                .mapToInt(table -> (int) table.failures.getCount())
                .sum();
    }

    @Override
    public void committed(TableLocation table, Step step) {
        LOG.info("{}: {}: {}", table, step, step.reason());
        metricsOf(table).steps().inc();
        metricsOf(table).rows().inc(step.rowsEncoded());
        next.committed(table, step);
    }

    @Override
    public void dropped(TableLocation table, Step step) {
        LOG.info("{}: dropped {}, as another writer came first", table, step);
        metricsOf(table).dropped().inc();
        next.dropped(table, step);
    }

    @Override
    public void vacuumed(TableLocation table, VacuumResult result) {
        int files = result.garbage().size();
        LOG.info("{}: vacuum deleted {} files of {} bytes", table, files, result.bytes());
        metricsOf(table).vacuumedBytes().inc(result.bytes());
        next.vacuumed(table, result);
    }

    @Override
    public boolean wantsStop() {
        return next.wantsStop();
    }

    @Override
    public void paused(TableLocation table) {
        LOG.info("{}: compaction is paused", table);
        next.paused(table);
    }

    @Override
    public void failed(TableLocation table, Problem problem) {
        LOG.warn("{}: {}", table, problem.worded(wording));
        metricsOf(table).failures().inc();
        next.failed(table, problem);
    }

    record Counters(Counter steps, Counter dropped, Counter failures, Counter rows, Counter vacuumedBytes) {
        Counters(MetricGroup table) {
            this(
                    table.counter("compactionSteps", new ThreadSafeSimpleCounter()),
                    table.counter("compactionStepsDropped", new ThreadSafeSimpleCounter()),
                    table.counter("compactionFailures", new ThreadSafeSimpleCounter()),
                    table.counter("rowsRewritten", new ThreadSafeSimpleCounter()),
                    table.counter("bytesVacuumed", new ThreadSafeSimpleCounter()));
        }
    }
}
