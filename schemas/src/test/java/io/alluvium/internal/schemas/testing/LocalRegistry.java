package io.alluvium.internal.schemas.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** A schema registry on loopback, which answers the look-ups of Confluent's REST API with its codes. */
public final class LocalRegistry implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    static {
        // Else each answer waits 40 ms for the acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private final HttpServer server;
    private final Map<String, ObjectNode> resources = new ConcurrentHashMap<>();
    private final Map<String, Integer> versions = new ConcurrentHashMap<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final Queue<Integer> nextStatuses = new ConcurrentLinkedQueue<>();
    private volatile int forcedStatus;
    private volatile String authorization;
    private int lastId;

    /** A registered schema, which frames data as Confluent's serializers do. */
    public record Entry(int id, UUID guid, String subject, int version) {
        public byte[] frame(byte[] datum) {
            return LocalRegistry.frame(id, datum);
        }

        /** The value of a {@code __value_schema_id} header. */
        public byte[] header() {
            return ByteBuffer.allocate(17)
                    .put((byte) 1)
                    .putLong(guid.getMostSignificantBits())
                    .putLong(guid.getLeastSignificantBits())
                    .array();
        }
    }

    private LocalRegistry(HttpServer server) {
        this.server = server;
        server.createContext("/", this::answer);
        server.start();
    }

    public static LocalRegistry start() {
        try {
            return new LocalRegistry(HttpServer.create(anyLoopbackPort(), 0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static LocalRegistry startWithTls(SSLContext context, boolean clientCertificates) throws IOException {
        HttpsServer server = HttpsServer.create(anyLoopbackPort(), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters tls = context.getDefaultSSLParameters();
                tls.setNeedClientAuth(clientCertificates);
                parameters.setSSLParameters(tls);
            }
        });
        return new LocalRegistry(server);
    }

    public static byte[] frame(int id, byte[] datum) {
        return ByteBuffer.allocate(5 + datum.length)
                .put((byte) 0)
                .putInt(id)
                .put(datum)
                .array();
    }

    public String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    public RegistrySettings settings() {
        return new RegistrySettings(url(), Map.of());
    }

    /** @param schema an Avro schema, or its text */
    public Entry register(String subject, Object schema, Entry... references) {
        return register(subject, "AVRO", schema.toString(), List.of(references));
    }

    public synchronized Entry register(String subject, String type, String schema, List<Entry> references) {
        Entry entry = new Entry(++lastId, UUID.randomUUID(), subject, versions.merge(subject, 1, Integer::sum));
        ObjectNode body = JSON.createObjectNode().put("schema", schema);
        if (!type.equals("AVRO")) {
            body.put("schemaType", type);
        }
        if (!references.isEmpty()) {
            ArrayNode list = body.putArray("references");
            references.forEach(to -> list.addObject()
                    .put("name", to.subject())
                    .put("subject", to.subject())
                    .put("version", to.version()));
        }
        resources.put("/schemas/ids/" + entry.id(), body);
        resources.put("/schemas/guids/" + entry.guid(), body);
        resources.put(
                "/subjects/" + subject + "/versions/" + entry.version(),
                body.deepCopy().put("subject", subject).put("id", entry.id()).put("version", entry.version()));
        return entry;
    }

    /** Gives an id another schema in a context, which a look-up reaches by the subject. */
    public void registerInContext(String context, String subject, int id, Object schema, Entry... references) {
        String qualified = ":." + context + ":" + subject;
        ObjectNode body = JSON.createObjectNode().put("subject", qualified).put("schema", schema.toString());
        for (Entry to : references) {
            String unqualified = to.subject().substring(to.subject().lastIndexOf(':') + 1);
            body.withArrayProperty("references")
                    .addObject()
                    .put("subject", unqualified)
                    .put("version", to.version());
        }
        resources.put("/schemas/ids/" + id + "?subject=" + subject, body);
    }

    /** Refuses requests without this {@code Authorization} header. */
    public void requireAuthorization(String header) {
        authorization = header;
    }

    /** Gives every request this status; zero ends that. */
    public void failWith(int status) {
        forcedStatus = status;
    }

    public void failNext(Integer... statuses) {
        nextStatuses.addAll(List.of(statuses));
    }

    public List<String> requests() {
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        requests.add(path);
        Integer once = nextStatuses.poll();
        int failure = once == null ? forcedStatus : once;
        if (failure != 0) {
            sendError(exchange, failure, failure == 404 ? 40403 : failure, "Failure");
        } else if (authorization != null
                && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            sendError(exchange, 401, 401, "Unauthorized");
        } else if (exchange.getRequestMethod().equals("POST") && path.matches("/subjects/.+/versions")) {
            String subject = path.substring("/subjects/".length(), path.lastIndexOf('/'));
            JsonNode body = JSON.readTree(exchange.getRequestBody());
            Entry entry = register(
                    subject,
                    body.path("schemaType").asText("AVRO"),
                    body.get("schema").asText(),
                    List.of());
            send(exchange, 200, JSON.createObjectNode().put("id", entry.id()));
        } else if (resources.containsKey(exchange.getRequestURI().toString())) {
            send(exchange, 200, resources.get(exchange.getRequestURI().toString()));
        } else if (resources.containsKey(path)) {
            send(exchange, 200, resources.get(path));
        } else if (path.startsWith("/schemas/")) {
            sendError(exchange, 404, 40403, "Schema not found");
        } else if (path.startsWith("/subjects/")) {
            sendError(exchange, 404, 40401, "Subject not found");
        } else {
            sendError(exchange, 404, 404, "HTTP 404 Not Found");
        }
    }

    private static void sendError(HttpExchange exchange, int status, int code, String message) throws IOException {
        send(exchange, status, JSON.createObjectNode().put("error_code", code).put("message", message));
    }

    private static void send(HttpExchange exchange, int status, ObjectNode body) throws IOException {
        try (exchange) {
            byte[] bytes = body.toString().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    private static InetSocketAddress anyLoopbackPort() throws IOException {
        return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0);
    }
}
