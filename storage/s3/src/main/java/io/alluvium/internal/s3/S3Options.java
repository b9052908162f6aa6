package io.alluvium.internal.s3;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.text.Durations;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** How to reach a store, checked. It prints without its secrets. */
record S3Options(Map<S3Option, String> values) {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final int DEFAULT_RETRIES = 4;
    private static final int MAX_RETRIES = 100;

    /** An empty value counts as none, as an unset variable leaves one. Credentials in the environment are the SDK's. */
    static S3Options parse(Map<String, String> options, Map<String, String> environment) {
        Map<S3Option, String> values = new EnumMap<>(S3Option.class);
        options.forEach((key, text) -> add(values, S3Option.named(key), text.strip()));
        first(environment, "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
                .ifPresent(endpoint -> values.putIfAbsent(S3Option.ENDPOINT, endpoint));
        first(environment, "AWS_REGION", "AWS_DEFAULT_REGION")
                .ifPresent(region -> values.putIfAbsent(S3Option.REGION, region));
        return new S3Options(values);
    }

    Optional<String> get(S3Option option) {
        return Optional.ofNullable(values.get(option));
    }

    /** @param fallback the endpoint of the AWS profile */
    Optional<URI> endpoint(Optional<String> fallback) {
        return get(S3Option.ENDPOINT).or(() -> fallback).map(this::toEndpoint);
    }

    /** @param fallback the region of the AWS profile */
    String region(Optional<String> fallback) {
        String region = get(S3Option.REGION).or(() -> fallback).orElse("us-east-1");
        if (!region.matches("[A-Za-z0-9-]+")) {
            throw wrong(S3Option.REGION, "a name such as eu-west-1");
        }
        return region;
    }

    /** Other stores seldom have a host name for each bucket. */
    boolean pathStyle(Optional<URI> endpoint) {
        return flag(S3Option.PATH_STYLE)
                .or(() -> flag(S3Option.VIRTUAL_HOSTED).map(virtual -> !virtual))
                .orElseGet(() -> endpoint.filter(uri -> !uri.getHost().matches(".*\\.amazonaws\\.com(\\.cn)?"))
                        .isPresent());
    }

    boolean anonymous() {
        return flag(S3Option.ANONYMOUS).orElse(false);
    }

    /** A key that was given outright. */
    Optional<AwsCredentials> keys() {
        String access = values.get(S3Option.ACCESS_KEY);
        String secret = values.get(S3Option.SECRET_KEY);
        String token = values.get(S3Option.SESSION_TOKEN);
        if (access != null && secret != null) {
            return Optional.of(
                    token == null
                            ? AwsBasicCredentials.create(access, secret)
                            : AwsSessionCredentials.create(access, secret, token));
        }
        if (access != null || secret != null || token != null) {
            throw new UsageException(Problem.of(
                            "%s: %s is missing or empty.",
                            Option.STORAGE, access == null ? S3Option.ACCESS_KEY : S3Option.SECRET_KEY)
                    .remedy("Give both parts of the key, or neither."));
        }
        return Optional.empty();
    }

    /** How long the store may stay silent. */
    Duration timeout() {
        try {
            Duration timeout = get(S3Option.TIMEOUT).map(Durations::parse).orElse(DEFAULT_TIMEOUT);
            if (!timeout.isZero() && timeout.toDays() == 0) {
                return timeout;
            }
        } catch (UsageException e) {
            throw new UsageException(e.problem().at("%s: ", S3Option.TIMEOUT.term()), e);
        }
        throw wrong(S3Option.TIMEOUT, "above zero and below 1d");
    }

    /** At least one, as a store may close an idle connection without a word. */
    int retries() {
        Integer retries = Ints.tryParse(get(S3Option.RETRIES).orElse(Integer.toString(DEFAULT_RETRIES)));
        if (retries == null || retries < 1 || retries > MAX_RETRIES) {
            throw wrong(S3Option.RETRIES, "a number from 1 to " + MAX_RETRIES);
        }
        return retries;
    }

    private static void add(Map<S3Option, String> values, S3Option option, String value) {
        if (value.isEmpty() || option == S3Option.IMPLIED) {
            return;
        }
        if (CharMatcher.javaIsoControl().matchesAnyOf(value)) {
            throw new UsageException(Problem.of("%s holds a line break or another control character.", option.term()));
        }
        String earlier = values.put(option, value);
        if (earlier != null && !earlier.equals(value)) {
            throw new UsageException(
                    Problem.of("%s: %s is given under two spellings, with different values.", Option.STORAGE, option)
                            .remedy("Keep one."));
        }
    }

    private static Optional<String> first(Map<String, String> environment, String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    private URI toEndpoint(String text) {
        String scheme = text.contains("://") ? "" : flag(S3Option.SSL).orElse(true) ? "https://" : "http://";
        try {
            URI uri = new URI(scheme + CharMatcher.is('/').trimTrailingFrom(text));
            if (uri.getHost() != null
                    && uri.getUserInfo() == null
                    && uri.getQuery() == null
                    && String.valueOf(uri.getScheme()).matches("(?i)https?")) {
                return uri;
            }
        } catch (URISyntaxException e) {
            // Its message would repeat the text, which may hold a password.
        }
        throw new UsageException(
                Problem.of("The S3 endpoint must be a URL such as http://localhost:9000, with no credentials in"
                                + " it and no _ in its host name.")
                        .remedy("Check %s and AWS_ENDPOINT_URL.", S3Option.ENDPOINT.term()));
    }

    private Optional<Boolean> flag(S3Option option) {
        return get(option).map(text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw wrong(option, "true or false");
        });
    }

    private UsageException wrong(S3Option option, String expected) {
        return new UsageException(Problem.of("%s must be %s, not %s.", option.term(), expected, values.get(option)));
    }

    @Override
    public String toString() {
        return values.keySet().toString();
    }
}
