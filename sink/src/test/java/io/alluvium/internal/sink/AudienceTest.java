package io.alluvium.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.metrics.groups.GenericMetricGroup;
import org.apache.flink.runtime.metrics.util.TestingMetricRegistry;
import org.junit.jupiter.api.Test;

class AudienceTest {
    private final List<Metric> registered = new ArrayList<>();

    @Test
    void anOperatorFindsTheCommandAsOftenAsItAsksAndLeavesNoMetricBehind() {
        MetricGroup operator = reportingTo(new Audience("the command"));

        assertThat(Audience.find(operator, String.class)).hasValue("the command");
        assertThat(Audience.find(operator, CharSequence.class)).hasValue("the command");
        assertThat(registered).isEmpty();
    }

    @Test
    void aCommandThatIsNoSuchListenerIsNotFound() {
        assertThat(Audience.find(reportingTo(new Audience("the command")), Runnable.class))
                .isEmpty();
    }

    @Test
    void withoutTheReporterThereIsNobody() {
        assertThat(Audience.find(new UnregisteredMetricsGroup(), Object.class)).isEmpty();
    }

    private MetricGroup reportingTo(Audience audience) {
        TestingMetricRegistry registry = TestingMetricRegistry.builder()
                .setRegisterConsumer((metric, name, group) -> {
                    registered.add(metric);
                    audience.notifyOfAddedMetric(metric, name, group);
                })
                .setUnregisterConsumer((metric, name, group) -> registered.remove(metric))
                .build();
        return new GenericMetricGroup(registry, null, "operator");
    }
}
