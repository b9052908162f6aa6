package io.alluvium.internal.jobs.flink;

import io.alluvium.internal.sink.Audience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.dispatcher.SessionDispatcherFactory;
import org.apache.flink.runtime.dispatcher.runner.DefaultDispatcherRunnerFactory;
import org.apache.flink.runtime.entrypoint.component.DefaultDispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.metrics.MetricRegistryConfiguration;
import org.apache.flink.runtime.metrics.MetricRegistryImpl;
import org.apache.flink.runtime.metrics.ReporterSetup;
import org.apache.flink.runtime.metrics.ReporterSetupBuilder;
import org.apache.flink.runtime.metrics.filter.DefaultReporterFilters;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.resourcemanager.StandaloneResourceManagerFactory;
import org.apache.flink.runtime.scheduler.exceptionhistory.RootExceptionHistoryEntry;
import org.jspecify.annotations.Nullable;

/** Flink's cluster in one JVM, with what only a subclass can have: a choice of what it serves, and a job's failures. */
final class LocalCluster extends MiniCluster {
    private final PortOptions ports;
    private final boolean servesWeb;
    private final Consumer<String> notices;
    private final Audience audience;
    private @Nullable String metricsUrl;

    /** @param servesWeb whether anything is served on the configuration's {@link RestOptions#BIND_PORT} */
    LocalCluster(
            Configuration configuration,
            PortOptions ports,
            boolean servesWeb,
            Consumer<String> notices,
            Audience audience) {
        super(new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumSlotsPerTaskManager(configuration.get(TaskManagerOptions.NUM_TASK_SLOTS))
                .build());
        this.ports = ports;
        this.servesWeb = servesWeb;
        this.notices = notices;
        this.audience = audience;
    }

    @Override
    public void start() throws Exception {
        super.start();
        if (metricsUrl != null) {
            notices.accept("Metrics are at " + metricsUrl);
        }
        if (servesWeb) {
            notices.accept("Flink's web UI is at " + getRestAddress().get() + WebGuard.entrance(getConfiguration()));
        }
    }

    Iterable<RootExceptionHistoryEntry> failures(JobID job) throws ExecutionException, InterruptedException {
        return getDispatcherGatewayFuture()
                .thenCompose(dispatcher -> dispatcher.requestExecutionGraphInfo(job, Duration.ofDays(1)))
                .get()
                .getExceptionHistory();
    }

    @Override
    protected DispatcherResourceManagerComponentFactory createDispatcherResourceManagerComponentFactory() {
        return new DefaultDispatcherResourceManagerComponentFactory(
                DefaultDispatcherRunnerFactory.createSessionRunner(SessionDispatcherFactory.INSTANCE),
                StandaloneResourceManagerFactory.getInstance(),
                servesWeb ? WebEndpoint.WATCHING : WebEndpoint.SILENT);
    }

    /** Flink would only log that a reporter in its configuration failed to start, so ours are not named there. */
    @Override
    protected MetricRegistryImpl createMetricRegistry(Configuration configuration, long maxMessageBytes) {
        List<ReporterSetup> reporters = new ArrayList<>(ReporterSetupBuilder.METRIC_SETUP_BUILDER.fromConfiguration(
                configuration, DefaultReporterFilters::metricsFromConfiguration, null));
        reporters.add(ReporterSetupBuilder.METRIC_SETUP_BUILDER.forReporter("audience", audience));
        ports.metrics().ifPresent(port -> {
            LoopbackReporter prometheus = new LoopbackReporter(port);
            metricsUrl = prometheus.url();
            reporters.add(prometheus.setup());
        });
        return new MetricRegistryImpl(
                MetricRegistryConfiguration.fromConfiguration(configuration, maxMessageBytes), reporters);
    }
}
