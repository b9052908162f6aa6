package io.alluvium.internal.jobs.flink;

import io.alluvium.internal.sink.Audience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.dispatcher.SessionDispatcherFactory;
import org.apache.flink.runtime.dispatcher.runner.DefaultDispatcherRunnerFactory;
import org.apache.flink.runtime.entrypoint.component.DefaultDispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.jobmaster.MiniDispatcherRestEndpoint;
import org.apache.flink.runtime.metrics.MetricRegistryConfiguration;
import org.apache.flink.runtime.metrics.MetricRegistryImpl;
import org.apache.flink.runtime.metrics.ReporterSetup;
import org.apache.flink.runtime.metrics.ReporterSetupBuilder;
import org.apache.flink.runtime.metrics.filter.DefaultReporterFilters;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.resourcemanager.StandaloneResourceManagerFactory;
import org.apache.flink.runtime.rest.ApplicationRestEndpointFactory;
import org.apache.flink.runtime.rest.RestEndpointFactory;
import org.apache.flink.runtime.rest.handler.RestHandlerConfiguration;
import org.apache.flink.runtime.rest.handler.RestHandlerSpecification;
import org.apache.flink.runtime.scheduler.exceptionhistory.RootExceptionHistoryEntry;
import org.apache.flink.runtime.webmonitor.RestfulGateway;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandler;
import org.jspecify.annotations.Nullable;

/** Flink's cluster in one JVM, with what only a subclass can have: a choice of what it serves, and a job's failures. */
final class LocalCluster extends MiniCluster {
    /** A REST endpoint that has no page at all. */
    private static final RestEndpointFactory<RestfulGateway> SILENT =
            (configuration, dispatchers, resourceManagers, blobs, executor, metrics, election, fatalErrors) -> {
                RestHandlerConfiguration handlers = RestHandlerConfiguration.fromConfiguration(configuration);
                return new MiniDispatcherRestEndpoint(
                        dispatchers,
                        configuration,
                        handlers,
                        resourceManagers,
                        blobs,
                        executor,
                        metrics,
                        election,
                        RestEndpointFactory.createExecutionGraphCache(handlers),
                        fatalErrors) {
                    @Override
                    protected List<Tuple2<RestHandlerSpecification, ChannelInboundHandler>> initializeHandlers(
                            CompletableFuture<String> address) {
                        return new ArrayList<>();
                    }
                };
            };

    private final PortOptions ports;
    private final boolean servesWeb;
    private final Object listener;
    private @Nullable String metricsUrl;

    /** @param servesWeb whether anything is served on the configuration's {@link RestOptions#BIND_PORT} */
    LocalCluster(Configuration configuration, PortOptions ports, boolean servesWeb, Object listener) {
        super(new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumSlotsPerTaskManager(configuration.get(TaskManagerOptions.NUM_TASK_SLOTS))
                .build());
        this.ports = ports;
        this.servesWeb = servesWeb;
        this.listener = listener;
    }

    /** @param notices is told where the job can be watched */
    void start(Consumer<String> notices) throws Exception {
        start();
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

    /**
     * Flink cannot do without a REST port. A session cluster's endpoint is no choice: even with
     * {@code web.submit.enable=false}, it runs any local user's jar that is posted to {@code /jobs}. An application's has
     * the web UI and the REST API, without the calls that submit.
     */
    @Override
    protected DispatcherResourceManagerComponentFactory createDispatcherResourceManagerComponentFactory() {
        return new DefaultDispatcherResourceManagerComponentFactory(
                DefaultDispatcherRunnerFactory.createSessionRunner(SessionDispatcherFactory.INSTANCE),
                StandaloneResourceManagerFactory.getInstance(),
                servesWeb ? ApplicationRestEndpointFactory.INSTANCE : SILENT);
    }

    /** Flink would only log that a reporter in its configuration failed to start, so ours are not named there. */
    @Override
    protected MetricRegistryImpl createMetricRegistry(Configuration configuration, long maxMessageBytes) {
        List<ReporterSetup> reporters = new ArrayList<>(ReporterSetupBuilder.METRIC_SETUP_BUILDER.fromConfiguration(
                configuration, DefaultReporterFilters::metricsFromConfiguration, null));
        reporters.add(ReporterSetupBuilder.METRIC_SETUP_BUILDER.forReporter("audience", new Audience(listener)));
        ports.metrics().ifPresent(port -> {
            LoopbackReporter prometheus = new LoopbackReporter(port);
            metricsUrl = prometheus.url();
            reporters.add(prometheus.setup());
        });
        return new MetricRegistryImpl(
                MetricRegistryConfiguration.fromConfiguration(configuration, maxMessageBytes), reporters);
    }
}
