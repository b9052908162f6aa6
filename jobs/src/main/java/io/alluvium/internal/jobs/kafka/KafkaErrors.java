package io.alluvium.internal.jobs.kafka;

import com.google.common.base.Throwables;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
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

    static RuntimeException explain(String brokers, Throwable failure) {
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
        if (Arrays.stream(Throwables.getRootCause(failure).getStackTrace())
                .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"))) {
            // The parser's message quotes the text at which it stopped, which may be a password.
            return new UsageException("sasl.jaas.config is malformed. It should read: LOGIN_MODULE required"
                    + " username=\"NAME\" password=\"PASSWORD\";");
        }
        return new UsageException(
                "The Kafka client cannot start: " + cause + ". Check --brokers, --kafka and" + " --kafka-config.",
                failure);
    }

    private static UncheckedIOException passing(String message, Throwable cause) {
        return new UncheckedIOException(message, new IOException(message, cause));
    }

    private static String rootMessage(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return root instanceof NoSuchFileException ? message(root) + " does not exist" : message(root);
    }

    private static String message(Throwable failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString())
                .replaceFirst("\\.$", "");
    }
}
