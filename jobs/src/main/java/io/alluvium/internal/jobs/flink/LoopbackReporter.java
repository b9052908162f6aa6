package io.alluvium.internal.jobs.flink;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.lang.reflect.Field;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.runtime.metrics.ReporterSetup;
import org.apache.flink.runtime.metrics.ReporterSetupBuilder;

/**
 * Flink's Prometheus reporter, served on loopback alone, whereas the stock one always listens on every interface. The
 * names and labels come from the class that both extend, so they are those of a cluster.
 */
final class LoopbackReporter extends AbstractPrometheusReporter {
    private final HTTPServer server;

    LoopbackReporter(LocalPort port) {
        try {
            server = new HTTPServer(port.address(), collectors(), true);
        } catch (IOException e) {
            throw port.refusal(e);
        }
    }

    String url() {
        return "http://" + LocalPort.HOST + ":" + server.getPort() + "/metrics";
    }

    ReporterSetup setup() {
        MetricConfig options = new MetricConfig();
        // Else the table /data/a-b would have the label _data_a_b.
        options.setProperty("filterLabelValueCharacters", "false");
        return ReporterSetupBuilder.METRIC_SETUP_BUILDER.forReporter("alluvium", options, this);
    }

    @Override
    public void close() {
        server.stop();
        super.close();
    }

    /** The field is open to Flink's own package only. This class runs on no other Flink than the one it is built with. */
    private CollectorRegistry collectors() {
        try {
            Field registry = AbstractPrometheusReporter.class.getDeclaredField("registry");
            registry.setAccessible(true);
            return (CollectorRegistry) registry.get(this);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Flink's Prometheus reporter has changed", e);
        }
    }
}
