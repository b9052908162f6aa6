package io.alluvium.internal.s3;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.Term;
import io.alluvium.internal.errors.UsageException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The keys of the storage options: ours first, then those of delta-rs, Hadoop and Flink without their prefixes. */
enum S3Option {
    ENDPOINT("endpoint", "endpoint-url", "endpoint-url-s3"),
    REGION("region", "default-region", "endpoint-region"),
    PATH_STYLE("path-style", "path-style-access", "force-path-style"),
    ACCESS_KEY("access-key", "access-key-id"),
    SECRET_KEY("secret-key", "secret-access-key"),
    SESSION_TOKEN("session-token", "token"),
    PROFILE("profile"),
    ANONYMOUS("anonymous", "skip-signature"),
    TIMEOUT("timeout"),
    RETRIES("retries", "max-retries"),
    VIRTUAL_HOSTED("virtual-hosted-style-request"),
    SSL("connection-ssl-enabled", "ssl-enabled"),
    /** What other engines must be told, and what holds here anyway. */
    IMPLIED("allow-http", "conditional-put", "impl");

    private static final Pattern PREFIX = Pattern.compile("^(spark-hadoop-)?(fs-)?(aws-)?(s3a?-)?");

    private final ImmutableList<String> spellings;

    S3Option(String... spellings) {
        this.spellings = ImmutableList.copyOf(spellings);
    }

    static S3Option named(String key) {
        String dashed = CharMatcher.anyOf("._").replaceFrom(key.strip().toLowerCase(Locale.ROOT), '-');
        String name = PREFIX.matcher(dashed).replaceFirst("");
        return Arrays.stream(values())
                .filter(option -> option.spellings.stream()
                        .anyMatch(spelling -> spelling.replace("-", "").equals(name.replace("-", ""))))
                .findFirst()
                .orElseThrow(() -> unknown(key, name));
    }

    private static UsageException unknown(String key, String name) {
        List<String> known = Arrays.stream(values())
                .flatMap(option -> option.spellings.stream())
                .toList();
        String own = Arrays.stream(values())
                .takeWhile(option -> option != VIRTUAL_HOSTED)
                .map(S3Option::toString)
                .collect(joining(", "));
        return new UsageException(Problem.of(
                "%s: S3 has no option %s.%s It has %s.", Option.STORAGE, key, Spelling.hint(name, known), own));
    }

    /** For a message to name it. */
    Term term() {
        return Option.STORAGE.with(this);
    }

    @Override
    public String toString() {
        return spellings.get(0);
    }
}
