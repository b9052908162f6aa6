package io.alluvium.internal.jobs.flink;

import static io.alluvium.internal.errors.Option.METRICS_PORT;
import static io.alluvium.internal.errors.Option.WEB_PORT;

import io.alluvium.internal.errors.UsageException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which a job on embedded Flink can be watched. */
public final class PortOptions {
    @Option(
            names = "--metrics-port",
            paramLabel = "P",
            description = "Serves metrics for Prometheus on this port of 127.0.0.1; 0 picks one. Default: off.")
    private @Nullable Integer metrics;

    @Option(
            names = "--web-port",
            paramLabel = "P",
            description = "Serves Flink's web UI on this port of 127.0.0.1; 0 picks one. Default: off.")
    private @Nullable Integer web;

    /** A pipeline file may be the same on a cluster, so these options are no error there. */
    public Optional<String> noticeOnCluster() {
        String notice = "--metrics-port and --web-port are for embedded Flink, and are ignored here: a cluster has"
                + " its own web UI and metric reporters.";
        return metrics == null && web == null ? Optional.empty() : Optional.of(notice);
    }

    Optional<LocalPort> metrics() {
        return Optional.ofNullable(metrics).map(number -> new LocalPort(METRICS_PORT, number));
    }

    Optional<LocalPort> web() {
        return Optional.ofNullable(web).map(number -> new LocalPort(WEB_PORT, number));
    }

    void checkFree() {
        if (metrics != null && metrics != 0 && metrics.equals(web)) {
            throw new UsageException(
                    "--metrics-port and --web-port are both " + web + ". Give each a port of its own.");
        }
        metrics().ifPresent(LocalPort::checkFree);
        web().ifPresent(LocalPort::checkFree);
    }
}
