package io.alluvium.internal.jobs.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.jobmaster.MiniDispatcherRestEndpoint;
import org.apache.flink.runtime.rest.ApplicationRestEndpointFactory;
import org.apache.flink.runtime.rest.RestEndpointFactory;
import org.apache.flink.runtime.rest.handler.RestHandlerConfiguration;
import org.apache.flink.runtime.rest.handler.RestHandlerSpecification;
import org.apache.flink.runtime.webmonitor.RestfulGateway;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandler;

/**
 * What embedded Flink serves on its REST port, which it cannot do without. A session cluster's endpoint is no choice:
 * even with {@code web.submit.enable=false}, it runs any local user's jar that is posted to {@code /jobs}.
 */
final class WebEndpoint {
    /** The web UI and the REST API, without the calls that submit. */
    static final RestEndpointFactory<RestfulGateway> WATCHING = ApplicationRestEndpointFactory.INSTANCE;

    /** Has no page at all. */
    static final RestEndpointFactory<RestfulGateway> SILENT =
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

    private WebEndpoint() {}
}
