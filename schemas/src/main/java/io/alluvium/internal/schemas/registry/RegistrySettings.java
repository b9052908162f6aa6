package io.alluvium.internal.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a registry is, and how to reach it. The options have the names that Confluent's client gives them. It prints
 * as its addresses alone, without any secret.
 *
 * @param url one address, or those of several servers of one registry with commas between them
 */
public record RegistrySettings(String url, Map<String, String> options) implements Serializable {
    static final String USER_INFO = "basic.auth.user.info";
    static final String TOKEN = "bearer.auth.token";
    static final String CLUSTER = "bearer.auth.logical.cluster";
    static final String IDENTITY_POOL = "bearer.auth.identity.pool.id";
    private static final String BASIC_SOURCE = "basic.auth.credentials.source";
    private static final String BEARER_SOURCE = "bearer.auth.credentials.source";
    private static final String REQUEST_TIMEOUT = "request.timeout.ms";
    private static final String RETRY_TIMEOUT = "retry.timeout.ms";

    private static final List<String> OPTIONS = List.of(
            USER_INFO,
            TOKEN,
            CLUSTER,
            IDENTITY_POOL,
            BASIC_SOURCE,
            BEARER_SOURCE,
            "ssl.truststore.location",
            "ssl.truststore.password",
            "ssl.truststore.type",
            "ssl.keystore.location",
            "ssl.keystore.password",
            "ssl.keystore.type",
            "ssl.key.password",
            REQUEST_TIMEOUT,
            RETRY_TIMEOUT);

    public RegistrySettings {
        Map<String, String> named = new HashMap<>();
        options.forEach((key, value) -> named.put(checkedName(key, value), value.strip()));
        // To Confluent's client an empty source is none.
        named.remove(BASIC_SOURCE, "");
        named.remove(BEARER_SOURCE, "");
        options = Map.copyOf(named);
        List<URI> servers = parse(url);
        checkLogin(servers, options);
        checkTls(servers, options);
    }

    boolean hasKeyStores() {
        return options.keySet().stream().anyMatch(name -> name.startsWith("ssl."));
    }

    List<URI> servers() {
        return parse(url);
    }

    /** The value of that header for one of the servers. */
    @Nullable
    String authorization(URI server) {
        if (options.containsKey(TOKEN) && !options.containsKey(BASIC_SOURCE)) {
            return "Bearer " + options.get(TOKEN);
        }
        String inAddress = server.getUserInfo() == null ? userInfo(servers()) : server.getUserInfo();
        String login = "URL".equalsIgnoreCase(options.get(BASIC_SOURCE))
                ? inAddress
                : options.getOrDefault(USER_INFO, inAddress);
        return login == null ? null : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    }

    Duration requestTimeout() {
        return Duration.ofMillis(Long.parseLong(options.getOrDefault(REQUEST_TIMEOUT, "10000")));
    }

    Duration retryTimeout() {
        return Duration.ofMillis(Long.parseLong(options.getOrDefault(RETRY_TIMEOUT, "15000")));
    }

    static String withoutSecret(URI server) {
        return server.getScheme() + "://" + server.getRawAuthority().replaceFirst(".*@", "")
                + CharMatcher.is('/').trimTrailingFrom(server.getRawPath());
    }

    @Override
    public String toString() {
        return servers().stream().map(RegistrySettings::withoutSecret).collect(Collectors.joining(","));
    }

    private static @Nullable String userInfo(List<URI> servers) {
        return servers.stream()
                .map(URI::getUserInfo)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static void checkLogin(List<URI> servers, Map<String, String> options) {
        String basic = options.getOrDefault(BASIC_SOURCE, "").toUpperCase(Locale.ROOT);
        String bearer = options.getOrDefault(BEARER_SOURCE, "").toUpperCase(Locale.ROOT);
        refuseIf(
                !List.of("", "URL", "USER_INFO").contains(basic),
                BASIC_SOURCE + " takes URL or USER_INFO. Give the login as " + USER_INFO + "=USER:PASSWORD");
        refuseIf(
                !List.of("", "STATIC_TOKEN").contains(bearer),
                BEARER_SOURCE + " takes only STATIC_TOKEN. Give a token as " + TOKEN + "=TOKEN");
        refuseIf(
                !basic.isEmpty() && !bearer.isEmpty(), BASIC_SOURCE + " excludes " + BEARER_SOURCE + ". Leave one out");
        refuseIf(
                basic.equals("USER_INFO") && !options.containsKey(USER_INFO),
                BASIC_SOURCE + "=USER_INFO needs " + USER_INFO + "=USER:PASSWORD");
        if (basic.equals("URL")
                && userInfo(servers) == null
                && (options.containsKey(USER_INFO) || options.containsKey(TOKEN))) {
            throw new UsageException(Problem.of(
                            "The registry option %s=URL takes the login from %s, which has none.",
                            BASIC_SOURCE, Option.REGISTRY)
                    .remedy("Leave that option out."));
        }
        refuseIf(!bearer.isEmpty() && !options.containsKey(TOKEN), BEARER_SOURCE + " needs " + TOKEN + "=TOKEN");
        refuseIf(
                basic.isEmpty() && bearer.isEmpty() && options.containsKey(USER_INFO) && options.containsKey(TOKEN),
                USER_INFO + " excludes " + TOKEN + ". Leave one out");
    }

    /** Refuses an option that would have no effect. */
    private static void checkTls(List<URI> servers, Map<String, String> options) {
        Maps.filterKeys(options, name -> name.startsWith("ssl.")).forEach((name, value) -> {
            if (servers.stream().noneMatch(server -> server.getScheme().equals("https"))) {
                throw new UsageException(
                        Problem.of("The registry option %s needs an https address as %s.", name, Option.REGISTRY));
            }
            String location = name.startsWith("ssl.truststore") ? "ssl.truststore.location" : "ssl.keystore.location";
            refuseIf(!options.containsKey(location), name + " needs " + location);
            refuseIf(
                    name.endsWith(".type") && !value.matches("(?i)PKCS12|JKS|PEM"), name + " takes PKCS12, JKS or PEM");
        });
    }

    private static void refuseIf(boolean wrong, String reason) {
        if (wrong) {
            throw new UsageException("The registry option " + reason + ".");
        }
    }

    private static String checkedName(String key, String value) {
        String name = key.replaceFirst("^schema\\.registry\\.", "");
        if (!OPTIONS.contains(name)) {
            throw new UsageException(
                    "There is no registry option '" + key + "'. These exist: " + String.join(", ", OPTIONS) + ".");
        }
        if (name.endsWith(".ms") && !value.strip().matches("[1-9]\\d{0,8}")) {
            throw new UsageException("The registry option " + key + " takes milliseconds, not '" + value + "'.");
        }
        if (name.startsWith("bearer.") && !CharMatcher.inRange(' ', '~').matchesAllOf(value.strip())) {
            throw new UsageException("The registry option " + key + " must be one line of ASCII.");
        }
        return name;
    }

    private static List<URI> parse(String url) {
        List<String> addresses =
                Splitter.on(',').trimResults().omitEmptyStrings().splitToList(url);
        if (addresses.isEmpty()) {
            throw badAddress();
        }
        return addresses.stream().map(RegistrySettings::parseAddress).toList();
    }

    private static URI parseAddress(String address) {
        try {
            URI server = new URI(address);
            if (server.getHost() == null || !List.of("http", "https").contains(String.valueOf(server.getScheme()))) {
                throw badAddress();
            }
            return server;
        } catch (URISyntaxException e) {
            throw badAddress();
        }
    }

    /** Does not repeat the address, in which a password cannot be found if it does not parse. */
    private static UsageException badAddress() {
        return new UsageException(
                Problem.of("%s takes an address like http://localhost:8081 or https://HOST.", Option.REGISTRY));
    }
}
