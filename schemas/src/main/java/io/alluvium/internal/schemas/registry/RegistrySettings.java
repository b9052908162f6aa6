package io.alluvium.internal.schemas.registry;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.alluvium.internal.errors.UsageException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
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
    private static final String REQUEST_TIMEOUT = "request.timeout.ms";
    private static final String RETRY_TIMEOUT = "retry.timeout.ms";

    private static final List<String> OPTIONS = List.of(
            USER_INFO,
            TOKEN,
            CLUSTER,
            IDENTITY_POOL,
            "basic.auth.credentials.source",
            "bearer.auth.credentials.source",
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
        options = Map.copyOf(named);
        if (parse(url).isEmpty()) {
            throw badAddress();
        }
    }

    List<URI> servers() {
        return parse(url);
    }

    /** The user and password, from the option or else from an address. */
    @Nullable
    String userInfo() {
        return options.getOrDefault(
                USER_INFO,
                servers().stream()
                        .map(URI::getUserInfo)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null));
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
        return Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToStream(url)
                .map(RegistrySettings::parseAddress)
                .toList();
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
        return new UsageException("--registry takes an address like http://localhost:8081 or https://HOST.");
    }
}
