package io.alluvium.internal.schemas.registry;

import io.alluvium.internal.errors.UsageException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The certificates that the client trusts, and the one that it shows. */
final class RegistryTls {
    private RegistryTls() {}

    /** Refuses an option that would have no effect. */
    static void check(List<URI> servers, Map<String, String> options) {
        boolean secure = servers.stream().anyMatch(server -> server.getScheme().equals("https"));
        options.forEach((name, value) -> {
            if (name.startsWith("ssl.")) {
                boolean trust = name.startsWith("ssl.truststore");
                String location = trust ? "ssl.truststore.location" : "ssl.keystore.location";
                RegistrySettings.refuseIf(!secure, name + " needs an https address as --registry");
                RegistrySettings.refuseIf(!options.containsKey(location), name + " needs " + location);
                RegistrySettings.refuseIf(
                        name.endsWith(".type") && !value.matches(trust ? "(?i)PKCS12|JKS|PEM" : "(?i)PKCS12|JKS"),
                        name + " takes " + (trust ? "PKCS12, JKS or PEM" : "PKCS12 or JKS"));
            }
        });
    }

    static SSLContext context(Map<String, String> options) {
        try {
            if (options.keySet().stream().noneMatch(option -> option.startsWith("ssl."))) {
                return SSLContext.getDefault();
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys(options), trust(options), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new UsageException("The registry's ssl options cannot be used: " + e.getMessage(), e);
        }
    }

    private static TrustManager[] trust(Map<String, String> options) throws GeneralSecurityException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(load(options, "ssl.truststore"));
        return factory.getTrustManagers();
    }

    private static KeyManager[] keys(Map<String, String> options) throws GeneralSecurityException {
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        String password = options.getOrDefault("ssl.key.password", options.getOrDefault("ssl.keystore.password", ""));
        factory.init(load(options, "ssl.keystore"), password.toCharArray());
        return factory.getKeyManagers();
    }

    private static @Nullable KeyStore load(Map<String, String> options, String store) {
        String location = options.get(store + ".location");
        if (location == null) {
            return null;
        }
        String password = options.get(store + ".password");
        try {
            boolean pem = "PEM".equalsIgnoreCase(options.get(store + ".type")) || location.matches(".*\\.(pem|crt)");
            return pem && store.equals("ssl.truststore")
                    ? loadCertificates(location)
                    : KeyStore.getInstance(new File(location), password == null ? null : password.toCharArray());
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new UsageException(
                    "Cannot read the registry's " + store + ".location " + location + ": " + e.getMessage(), e);
        }
    }

    private static KeyStore loadCertificates(String location) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        try (InputStream file = new FileInputStream(location)) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(file)) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
        }
        return store;
    }
}
