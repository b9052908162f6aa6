package io.alluvium.internal.kafka;

import java.io.File;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.config.SaslConfigs;

/**
 * Kafka reads a token endpoint or a key file only if a system property lists it, which protects services that take
 * client properties from strangers. Ours come from whoever runs the job, so what they name is listed for them. A list
 * that the JVM's owner has set is left as it is.
 */
final class OAuthAllowances {
    private static final String URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
    private static final String FILES = "org.apache.kafka.sasl.oauthbearer.allowed.files";

    /** Marks a list as ours. It is a system property too, since each job of a cluster has its own copy of this class. */
    private static final String OURS = ".set.by.alluvium";

    private OAuthAllowances() {}

    static void grant(Map<String, String> client, Properties system) {
        values(client, SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL, SaslConfigs.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL)
                .forEach(url -> list(system, URLS, url));
        values(
                        client,
                        SaslConfigs.SASL_OAUTHBEARER_ASSERTION_FILE,
                        SaslConfigs.SASL_OAUTHBEARER_ASSERTION_PRIVATE_KEY_FILE,
                        SaslConfigs.SASL_OAUTHBEARER_ASSERTION_TEMPLATE_FILE)
                .forEach(file -> list(system, FILES, new File(file).getAbsolutePath()));
    }

    private static Stream<String> values(Map<String, String> client, String... names) {
        return Stream.of(names)
                .map(name -> client.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty());
    }

    private static void list(Properties system, String property, String value) {
        synchronized (system) {
            String listed = system.getProperty(property);
            if (listed == null) {
                system.setProperty(property + OURS, "true");
                system.setProperty(property, value);
            } else if (system.containsKey(property + OURS) && !("," + listed + ",").contains("," + value + ",")) {
                system.setProperty(property, listed + "," + value);
            }
        }
    }
}
