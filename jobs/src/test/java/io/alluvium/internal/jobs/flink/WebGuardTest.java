package io.alluvium.internal.jobs.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.netty4.io.netty.channel.embedded.EmbeddedChannel;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.DefaultFullHttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.DefaultFullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpMethod;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpVersion;
import org.junit.jupiter.api.Test;

class WebGuardTest {
    private final Configuration configuration = new Configuration();

    @Test
    void aClusterThatWasGivenNoTokenIsLeftAlone() {
        assertThat(new WebGuard().createHandler(configuration, Map.of())).isEmpty();
    }

    @Test
    void thePrintedAddressLetsABrowserInAndItsCookieKeepsItIn() {
        WebGuard.guard(configuration);
        EmbeddedChannel first = request(WebGuard.entrance(configuration), "");
        assertThat(first.inboundMessages()).hasSize(1);
        first.writeOutbound(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK));
        String cookie = first.<HttpResponse>readOutbound().headers().get("Set-Cookie");

        assertThat(request("/jobs", "other=1; " + cookie.substring(0, cookie.indexOf(';')))
                        .inboundMessages())
                .hasSize(1);
    }

    @Test
    void noTokenOrAnEarlierJobsIsRefused() {
        WebGuard.guard(configuration);
        String earlier = WebGuard.entrance(configuration);
        WebGuard.guard(configuration);

        for (String address : List.of("/jobs", earlier)) {
            EmbeddedChannel channel = request(address, "");
            assertThat(channel.inboundMessages()).isEmpty();
            assertThat(channel.<HttpResponse>readOutbound().status()).isEqualTo(HttpResponseStatus.FORBIDDEN);
            assertThat(channel.isOpen()).isFalse();
        }
    }

    /** On a channel in memory. */
    private EmbeddedChannel request(String address, String cookies) {
        EmbeddedChannel channel =
                new EmbeddedChannel(
                        new WebGuard().createHandler(configuration, Map.of()).orElseThrow()) {
                    @Override
                    protected SocketAddress localAddress0() {
                        return InetSocketAddress.createUnresolved(LocalPort.HOST, 8081);
                    }
                };
        HttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, address);
        request.headers().add("Cookie", cookies);
        channel.writeInbound(request);
        return channel;
    }
}
