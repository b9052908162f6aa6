package io.alluvium.internal.schemas.registry;

import static io.alluvium.internal.schemas.testing.AvroData.bare;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.AVRO;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.schemas.testing.LocalRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a registry on loopback that shows a certificate of its own making, and wants to be shown the same. */
class RegistryTlsTest {
    private static final String PASSWORD = "changeit";
    private static final String TRUSTED = "truststore.location=authority.pem ";

    @TempDir
    private static Path folder;

    @AutoClose
    private static LocalRegistry registry;

    private static byte[] message;

    @BeforeAll
    static void start() throws Exception {
        Path file = folder.resolve("store.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", file.toString()));
        keytool.addAll(List.of("-genkeypair", "-alias", "key", "-keyalg", "EC", "-storepass", PASSWORD));
        keytool.addAll(List.of("-dname", "CN=registry", "-ext", "san=ip:127.0.0.1"));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());

        String certificate = pem("CERTIFICATE", store.getCertificate("key").getEncoded());
        String key =
                pem("PRIVATE KEY", store.getKey("key", PASSWORD.toCharArray()).getEncoded());
        Files.writeString(folder.resolve("authority.pem"), certificate);
        Files.writeString(folder.resolve("authority.txt"), certificate);
        Files.writeString(folder.resolve("client.pem"), key + certificate);
        KeyStore older = KeyStore.getInstance("JKS");
        older.load(null, null);
        older.setKeyEntry(
                "key",
                store.getKey("key", PASSWORD.toCharArray()),
                "other".toCharArray(),
                store.getCertificateChain("key"));
        try (var out = Files.newOutputStream(folder.resolve("store.jks"))) {
            older.store(out, PASSWORD.toCharArray());
        }

        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext server = SSLContext.getInstance("TLS");
        server.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        registry = LocalRegistry.startWithTls(server, true);
        message = registry.register("t-value", schema("n:int")).frame(bare(schema("n:int"), 1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "truststore.location=store.p12 truststore.password=changeit keystore.location=store.p12 keystore.password=changeit",
                "truststore.location=store.jks keystore.location=store.jks keystore.password=changeit key.password=other",
                "truststore.location=authority.txt truststore.type=pem keystore.location=client.pem keystore.type=PEM",
                TRUSTED + "keystore.location=store.p12 keystore.password=changeit keystore.type=pkcs12",
                TRUSTED + "keystore.location=client.pem",
                TRUSTED + "truststore.password=unused keystore.location=client.pem"
            })
    void everyKindOfStoreIsRead(String options) {
        decoding(options).accept(message).hasRows(row(1));
    }

    @Test
    void anAuthorityThatIsNotNamedIsNotTrusted() {
        assertThatThrownBy(() -> decoding("keystore.location=client.pem").accept(message))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContainingAll("is not trusted", "--registry-option ssl.truststore.location");
    }

    @Test
    void aStoreThatCannotBeUsedIsNamedWithoutItsPassword() {
        assertThatThrownBy(() -> decoding(TRUSTED + "keystore.location=store.p12 keystore.password=hunter2"))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll("store.p12", "password was incorrect")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> decoding(TRUSTED + "keystore.location=authority.pem"))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll("authority.pem", "PRIVATE KEY");
    }

    private static String pem(String label, byte[] bytes) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(bytes), label);
    }

    private static Decoding decoding(String pairs) {
        Map<String, String> options = new HashMap<>();
        Splitter.on(' ')
                .withKeyValueSeparator('=')
                .split(pairs)
                .forEach((name, value) -> options.put(
                        "ssl." + name,
                        name.endsWith("location") ? folder.resolve(value).toString() : value));
        return Decoding.of(AVRO.withRegistry(new RegistrySettings(registry.url(), options)), null);
    }
}
