package io.alluvium.internal.jobs.flink;

import io.alluvium.internal.errors.UsageException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which a job on embedded Flink can be watched. */
public final class PortOptions {
    private static final String METRICS = "--metrics-port";
    private static final String WEB = "--web-port";

    @Option(
            names = METRICS,
            paramLabel = "P",
            description = "Serves metrics for Prometheus on this port of 127.0.0.1; 0 picks one. Default: off.")
    private @Nullable Integer metrics;

    @Option(
            names = WEB,
            paramLabel = "P",
            description = "Serves Flink's web UI on this port of 127.0.0.1; 0 picks one. Default: off.")
    private @Nullable Integer web;

    /** A pipeline file may be the same on a cluster, so these options are no error there. */
    public Optional<String> noticeOnCluster() {
        return metrics == null && web == null
                ? Optional.empty()
                : Optional.of(METRICS + " and " + WEB + " are for embedded Flink, and are ignored here: a cluster has"
                        + " its own web UI and metric reporters.");
    }

    Optional<LocalPort> metrics() {
        return Optional.ofNullable(metrics).map(number -> new LocalPort(METRICS, number));
    }

    Optional<LocalPort> web() {
        return Optional.ofNullable(web).map(number -> new LocalPort(WEB, number));
    }

    void checkFree() {
        if (metrics != null && metrics != 0 && metrics.equals(web)) {
            throw new UsageException(METRICS + " and " + WEB + " are both " + web + ". Give each a port of its own.");
        }
        metrics().ifPresent(LocalPort::checkFree);
        web().ifPresent(LocalPort::checkFree);
    }
}
