package io.alluvium.internal.sink;

import java.util.Optional;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Lets a job on embedded Flink find the command that runs it. What Flink sends to a client comes with heartbeats, which
 * is too seldom for a progress line. But it hands each new metric to its reporters at once, so the command sits among
 * those, and an operator asks for it with a gauge.
 */
public final class Audience implements MetricReporter {
    private final Object listener;

    public Audience(Object listener) {
        this.listener = listener;
    }

    /** Empty on a cluster, and if the command is no listener of this type. */
    public static <L> Optional<L> find(MetricGroup asker, Class<L> type) {
        MetricGroup group = asker.addGroup("audience");
        Question question = group.gauge("present", new Question());
        if (group instanceof AbstractMetricGroup<?> registered) {
            // Other reporters forget the gauge, and its name is free for the next question.
            registered.close();
        }
        return Optional.ofNullable(question.answer).filter(type::isInstance).map(type::cast);
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        if (metric instanceof Question question) {
            question.answer = listener;
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

    @Override
    public void open(MetricConfig options) {}

    @Override
    public void close() {}

    private static final class Question implements Gauge<Boolean> {
        private volatile @Nullable Object answer;

        @Override
        public Boolean getValue() {
            return answer != null;
        }
    }
}
