package io.alluvium.internal.cli.report;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_NOT_MODIFIED;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the page at {@code /} and each table's report at {@code /tables/N}. No request names a path or changes anything. */
final class PageServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PageServer.class);
    private static final String LOOPBACK = "127.0.0.1";
    private static final String TEXT = "text/plain";

    /** A web site can point a name of its own at loopback. The port is free, as a tunnel may change it. */
    private static final Pattern LOCAL_HOST = Pattern.compile("(?i)(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?");

    private record Response(int status, String type, String body) {}

    private final Map<String, LiveReport> reports = new HashMap<>();
    private final Page page;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    PageServer(int port, List<LiveReport> tables) throws IOException {
        tables.forEach(table -> reports.put("/tables/" + reports.size(), table));
        page = Page.live(Lists.transform(tables, LiveReport::location));
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddresses.forString(LOOPBACK), port), 0);
        } catch (BindException e) {
            throw new AlluviumException(
                    "Cannot serve on port " + port + ": " + e.getMessage()
                            + ". Choose another with --port, or 0 for any.",
                    e);
        }
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    String address() {
        return "http://" + LOOPBACK + ":" + server.getAddress().getPort() + "/";
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Response response = respond(exchange);
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Type", response.type + "; charset=utf-8");
            headers.set("Content-Security-Policy", page.securityPolicy() + "; frame-ancestors 'none'");
            headers.set("Cross-Origin-Resource-Policy", "same-origin");
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Cache-Control", "no-store");
            headers.set("Allow", "GET");
            send(exchange, response);
        }
    }

    /** A report may take megabytes, and most requests find it unchanged. */
    private static void send(HttpExchange exchange, Response response) throws IOException {
        String tag = "\"" + response.body.hashCode() + "\"";
        exchange.getResponseHeaders().set("ETag", tag);
        boolean known = response.status == HTTP_OK
                && tag.equals(exchange.getRequestHeaders().getFirst("If-None-Match"));
        if (known || exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(known ? HTTP_NOT_MODIFIED : response.status, -1);
        } else {
            byte[] body = response.body.getBytes(UTF_8);
            exchange.sendResponseHeaders(response.status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private Response respond(HttpExchange request) {
        if (!LOCAL_HOST
                .matcher(String.valueOf(request.getRequestHeaders().getFirst("Host")))
                .matches()) {
            return new Response(HTTP_FORBIDDEN, TEXT, "This page is served only as " + address());
        }
        if (!request.getRequestMethod().equals("GET")) {
            return new Response(HTTP_BAD_METHOD, TEXT, "This page is read-only.");
        }
        String path = request.getRequestURI().getPath();
        if (path.equals("/")) {
            return new Response(HTTP_OK, "text/html", page.html());
        }
        LiveReport report = reports.get(path);
        return report == null ? new Response(HTTP_NOT_FOUND, TEXT, "There is no such page.") : respond(report);
    }

    private static Response respond(LiveReport report) {
        try {
            return new Response(HTTP_OK, "application/json", report.json());
        } catch (RuntimeException e) {
            LOG.warn("Could not survey {}", report.location(), e);
            return new Response(HTTP_UNAVAILABLE, TEXT, Objects.toString(e.getMessage(), e.toString()));
        }
    }
}
