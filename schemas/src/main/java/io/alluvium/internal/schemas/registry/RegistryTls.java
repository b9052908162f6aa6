package io.alluvium.internal.schemas.registry;

import com.google.common.base.Throwables;
import io.alluvium.internal.errors.UsageException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;

/** The certificates that the client trusts, and the one that it shows. No other class here may use Kafka's jar. */
final class RegistryTls {
    private RegistryTls() {}

    static SSLContext context(Map<String, String> options) {
        Map<String, String> config = new HashMap<>(options);
        for (String store : List.of("ssl.truststore", "ssl.keystore")) {
            String location = options.get(store + ".location");
            if (location == null) {
                continue;
            }
            // Kafka would log a stack trace, and not say which of the two is missing.
            if (!Files.isReadable(Path.of(location))) {
                throw new UsageException("Cannot read the registry's " + store + ".location " + location + ".");
            }
            if (location.matches(".*\\.(pem|crt)") || "PEM".equalsIgnoreCase(options.get(store + ".type"))) {
                config.put(store + ".type", DefaultSslEngineFactory.PEM_TYPE);
            }
        }
        // Certificates in PEM need no password, and Kafka would refuse one.
        if (DefaultSslEngineFactory.PEM_TYPE.equals(config.get("ssl.truststore.type"))) {
            config.remove("ssl.truststore.password");
        }
        try (DefaultSslEngineFactory engines = new DefaultSslEngineFactory()) {
            engines.configure(new ConfigDef().withClientSslSupport().parse(config));
            return engines.sslContext();
        } catch (KafkaException e) {
            List<String> causes = Throwables.getCausalChain(e).stream()
                    .map(Throwable::getMessage)
                    .toList();
            throw new UsageException("The registry's ssl options cannot be used: " + String.join(": ", causes), e);
        }
    }
}
