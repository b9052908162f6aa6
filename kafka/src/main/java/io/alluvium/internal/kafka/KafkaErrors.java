package io.alluvium.internal.kafka;

import com.google.common.base.Throwables;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Kafka's exceptions in a user's words. What may pass is an I/O error; the rest is final. */
final class KafkaErrors {
    private KafkaErrors() {}

    static RuntimeException explain(String brokers, boolean usesTokens, Throwable failure) {
        String kafka = "Kafka at " + brokers;
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof TimeoutException) {
                return passing(
                        kafka + " does not answer. Check the address, that the broker is running, and that"
                                + " security.protocol matches its listener.",
                        cause);
            }
            if (cause instanceof SslAuthenticationException) {
                return new AlluviumException(
                        "The TLS handshake with " + kafka + " failed: " + rootMessage(cause)
                                + ". Check ssl.truststore.location and the host name.",
                        cause);
            }
            if (cause instanceof AuthenticationException && usesTokens) {
                // A token runs out while its endpoint is away, and the next one may be accepted.
                return passing(
                        kafka + " refused the login: " + message(cause) + ". Check the token's scope and audience.",
                        cause);
            }
            if (cause instanceof AuthenticationException) {
                return new AlluviumException(
                        kafka + " refused the login: " + message(cause) + ". Check sasl.mechanism and"
                                + " sasl.jaas.config.",
                        cause);
            }
            if (cause instanceof AuthorizationException) {
                return new AlluviumException(
                        kafka + " denied access: " + message(cause) + ". Grant this user the permission.", cause);
            }
            if (cause instanceof InvalidTopicException) {
                return new UsageException(
                        "A topic's name may hold only letters, digits, '.', '_' and '-': " + message(cause), cause);
            }
            if (cause instanceof UnsupportedVersionException) {
                return new AlluviumException(kafka + " is too old: " + message(cause) + ".", cause);
            }
        }
        return passing(kafka + " failed: " + rootMessage(failure) + ".", failure);
    }

    static RuntimeException explainCreation(String brokers, KafkaException failure) {
        String cause = rootMessage(failure);
        if (cause.contains("No resolvable bootstrap urls")) {
            return passing("No host of " + brokers + " can be found. Check the spelling of --brokers.", failure);
        }
        if (isTokenOutage(failure)) {
            return passing(
                    "The OAuth token endpoint gives no token: " + cause + ". Check that it is running, and"
                            + " sasl.oauthbearer.token.endpoint.url.",
                    failure);
        }
        if (wasThrownIn("HttpJwtRetriever", failure) && !wasThrownIn("ConfigurationUtils", failure)) {
            return new AlluviumException(
                    "The OAuth token endpoint refused the login: " + cause
                            + ". Check the client's id, secret and scope,"
                            + " and sasl.oauthbearer.token.endpoint.url.",
                    failure);
        }
        if (wasThrownIn("JaasConfig", failure)) {
            // The parser's message quotes the text at which it stopped, which may be a password.
            return new UsageException("sasl.jaas.config is malformed. It should read: LOGIN_MODULE required"
                    + " username=\"NAME\" password=\"PASSWORD\";");
        }
        return new UsageException(
                "The Kafka client cannot start: " + cause + ". Check --brokers, --kafka and" + " --kafka-config.",
                failure);
    }

    /** Whether a client could not start for want of a token, which its endpoint has not refused for good. */
    static boolean isTokenOutage(KafkaException failure) {
        String trace = Throwables.getStackTraceAsString(failure);
        return trace.contains("while retrieving token from callback handler")
                || (trace.contains(".HttpJwtRetriever.retrieve(") && !trace.contains(".UnretryableException"));
    }

    /** Goes by the text, as the JDK's login keeps nothing else of a cause. */
    private static boolean wasThrownIn(String className, Throwable failure) {
        return Throwables.getStackTraceAsString(failure).contains("." + className + ".");
    }

    private static UncheckedIOException passing(String message, Throwable cause) {
        return new UncheckedIOException(message, new IOException(message, cause));
    }

    private static String rootMessage(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return root instanceof NoSuchFileException ? message(root) + " does not exist" : message(root);
    }

    private static String message(Throwable failure) {
        // The message of a failed login is its cause's whole stack trace.
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString())
                .replaceFirst("(?s)\\R\\s+at .*", "")
                .replaceFirst("^(?:[\\w.$]+Exception: )+", "")
                .replaceFirst("\\.$", "");
    }
}
