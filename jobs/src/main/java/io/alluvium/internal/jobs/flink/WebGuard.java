package io.alluvium.internal.jobs.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelDuplexHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelFutureListener;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPromise;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.DefaultFullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpVersion;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.QueryStringDecoder;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;

/**
 * Keeps the machine's other users off embedded Flink's REST port, where they could read the job's errors, which quote
 * messages, or cancel it. Flink finds this class as a service. It does nothing for a cluster that was given no token.
 */
public final class WebGuard implements InboundChannelHandlerFactory {
    private static final ConfigOption<String> TOKEN =
            ConfigOptions.key("alluvium.web.secret-token").stringType().noDefaultValue();

    /** Gives the configuration a new token. */
    static void guard(Configuration configuration) {
        configuration.set(TOKEN, UUID.randomUUID().toString().replace("-", ""));
    }

    /** What follows the host and port in an address that is let in. */
    static String entrance(Configuration configuration) {
        return "/?token=" + configuration.get(TOKEN);
    }

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration configuration, Map<String, String> responseHeaders) {
        return configuration.getOptional(TOKEN).map(Door::new);
    }

    /** For one connection. The web UI's own requests know of no token, so a browser is given it as a cookie. */
    private static final class Door extends ChannelDuplexHandler {
        private final String token;
        private boolean admitted;

        Door(String token) {
            this.token = token;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpRequest request) {
                admitted = offered(request, context).anyMatch(this::isToken);
                if (!admitted) {
                    refuse(context);
                }
            }
            if (admitted) {
                context.fireChannelRead(message);
            } else {
                ReferenceCountUtil.release(message);
            }
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) throws Exception {
            if (admitted && message instanceof HttpResponse response) {
                response.headers().add("Set-Cookie", cookie(context) + token + "; Path=/; HttpOnly; SameSite=Strict");
            }
            super.write(context, message, promise);
        }

        private static Stream<String> offered(HttpRequest request, ChannelHandlerContext context) {
            Stream<String> cookies = request.headers().getAll("Cookie").stream()
                    .flatMap(header -> Stream.of(header.split("; ?", -1)))
                    .filter(pair -> pair.startsWith(cookie(context)))
                    .map(pair -> pair.substring(cookie(context).length()));
            return Stream.concat(
                    cookies,
                    new QueryStringDecoder(request.uri()).parameters().getOrDefault("token", List.of()).stream());
        }

        /** A browser shares cookies among a host's ports, and each job has its own token. */
        private static String cookie(ChannelHandlerContext context) {
            return "alluvium-" + ((InetSocketAddress) context.channel().localAddress()).getPort() + "=";
        }

        private boolean isToken(String offered) {
            return MessageDigest.isEqual(token.getBytes(UTF_8), offered.getBytes(UTF_8));
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The connection is closed whether or not the answer got through.
        private static void refuse(ChannelHandlerContext context) {
            byte[] text = "Open the whole address that the job printed, with its token.".getBytes(UTF_8);
            HttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, HttpResponseStatus.FORBIDDEN, Unpooled.wrappedBuffer(text));
            response.headers()
                    .set("Content-Type", "text/plain")
                    .set("Content-Length", text.length)
                    .set("Connection", "close");
            context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
        }
    }
}
