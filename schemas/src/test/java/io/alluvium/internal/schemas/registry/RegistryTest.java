package io.alluvium.internal.schemas.registry;

import static io.alluvium.internal.schemas.testing.AvroData.bare;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.AVRO;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.testing.AvroData;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.schemas.testing.LocalRegistry;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistryTest {
    private static final Schema SCHEMA = schema("n:int");

    @AutoClose
    private final LocalRegistry registry = LocalRegistry.start();

    private final byte[] message = registry.register("t-value", SCHEMA).frame(bare(SCHEMA, 1));

    @Test
    void aShortMessageAWrongMagicByteAndAnUnknownIdAreBadMessages() {
        decoding(registry.url(), Map.of("retry.timeout.ms", "100"))
                .refuse(new byte[2], "lacks the Confluent framing")
                .refuse(new byte[] {9, 0, 0, 0, 1, 2}, "lacks the Confluent framing")
                .refuse(LocalRegistry.frame(99, new byte[1]), "The registry at " + registry.url() + " has no schema 99")
                .accept(message)
                .hasRows(row(1));
    }

    @Test
    void anIdThatTheRegistryLearnsLateLosesNoMessage() {
        registry.failNext(404, 404, 404);

        Decoding decoding = decoding(registry.url(), Map.of())
                .accept(Collections.nCopies(300, message).toArray());

        assertThat(decoding.rows()).hasSize(300);
        assertThat(registry.requests()).hasSize(4);
    }

    @Test
    void eachUnknownIdGetsOneWaitAndAFloodOfThemATenthOfTheTime() {
        UnknownIds ids = new UnknownIds(Duration.ofNanos(100), 0);

        assertThat(ids.deadline("late", 0)).isEqualTo(100);
        ids.found("late");
        assertThat(Stream.of("a", "b", "a", "c", "d").map(id -> ids.deadline(id, 0)))
                .containsExactly(100L, 100L, 100L, 100L, 0L);
        assertThat(ids.deadline("a", 500)).isEqualTo(100);
        assertThat(ids.deadline("e", 500)).isEqualTo(550);
    }

    @Test
    void theSubjectTellsWhichContextsSchemaAndReferencesAnIdMeans() {
        registry.register("money", record("Money", "euros", "long"));
        LocalRegistry.Entry money = registry.register(":.us:money", record("Money", "dollars", "long"));
        registry.registerInContext("us", "us.orders-value", 1, record("Order", "total", "Money"), money);

        decoding(registry.url(), Map.of())
                .accept(
                        Message.of(null, message).setTopic("t"),
                        Message.of(null, message).setTopic("us.orders"))
                .hasColumns("n integer, total struct<dollars long>")
                .hasRows(row(1, null), row(null, row(1L)));
    }

    @Test
    void theSchemaOfJustBytesHasNoLengthOnTheWire() {
        LocalRegistry.Entry entry = registry.register("raw-value", "\"bytes\"");
        byte[] hello = Decoding.bytes("hello");
        Message named = Message.of(null, hello).setHeaders(name -> entry.header());

        Decoding decoding =
                decoding(registry.url(), Map.of()).accept(entry.frame(hello), entry.frame(new byte[0]), named);

        BytesVector values = (BytesVector) decoding.decoder().rows().child(0);
        assertThat(List.of(values.get(0), values.get(1), values.get(2))).containsExactly(hello, new byte[0], hello);
        assertThat(((BytesVector) Decoding.avro(AvroData.parse("'bytes'"))
                                .accept(named)
                                .decoder()
                                .rows()
                                .child(0))
                        .get(0))
                .isEqualTo(hello);
    }

    @Test
    void theSourceOfCredentialsChoosesAmongSeveral() {
        String url = registry.url().replace("//", "//user:url@");
        Map<String, String> given = Map.of("basic.auth.user.info", "user:option", "bearer.auth.token", "abc");
        Map.of(
                        "basic.auth.credentials.source=URL", "Basic dXNlcjp1cmw=",
                        "basic.auth.credentials.source=USER_INFO", "Basic dXNlcjpvcHRpb24=",
                        "bearer.auth.credentials.source=STATIC_TOKEN", "Bearer abc")
                .forEach((source, header) -> {
                    Map<String, String> options = new HashMap<>(given);
                    options.putAll(options(source));
                    registry.requireAuthorization(header);
                    decoding(url, options).accept(message).hasRows(row(1));
                });
    }

    @ParameterizedTest
    @CsvSource({
        "https, basic.auth.credentials.source=SASL_INHERIT, takes URL or USER_INFO",
        "https, basic.auth.credentials.source=USER_INFO, needs basic.auth.user.info",
        "https, basic.auth.credentials.source=URL basic.auth.user.info=a:secret, which has none",
        "https, bearer.auth.credentials.source=OAUTHBEARER, takes only STATIC_TOKEN",
        "https, bearer.auth.credentials.source=STATIC_TOKEN, needs bearer.auth.token",
        "https, basic.auth.credentials.source=URL bearer.auth.credentials.source=STATIC_TOKEN, Leave one out",
        "https, basic.auth.user.info=a:secret bearer.auth.token=secret, Leave one out",
        "https, ssl.key.password=secret, needs ssl.keystore.location",
        "https, ssl.keystore.location=a ssl.keystore.type=DER, JKS or PEM",
        "http, ssl.truststore.location=a, needs an https address"
    })
    void anOptionThatWouldNotBeObeyedIsRefused(String scheme, String options, String reason) {
        assertThatThrownBy(() -> new RegistrySettings(scheme + "://127.0.0.1:1", options(options)))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("secret");
    }

    @Test
    void aSchemaIsFetchedOnceForAllDecoders() {
        Decoding first = decoding(registry.url(), Map.of()).accept(message, message);
        decoding(registry.url(), Map.of()).accept(message);

        first.hasRows(row(1), row(1));
        assertThat(registry.requests()).containsExactly("/schemas/ids/1");
    }

    @Test
    void aShortOutageIsRiddenOut() {
        registry.failNext(503, 429, 500);

        decoding(registry.url(), Map.of()).accept(message).hasRows(row(1));
    }

    @Test
    void aLongOutageIsAnIoErrorAfterWhichTheMessageCanBeRead() {
        Decoding decoding = decoding(registry.url(), Map.of("retry.timeout.ms", "100"));
        registry.failWith(503);

        assertThatThrownBy(() -> decoding.accept(message))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessage("The registry at " + registry.url() + " is not available: it answers with status 503.");
        registry.failWith(0);
        decoding.accept(message).hasRows(row(1));
    }

    @Test
    void aServerThatIsDownIsPassedOverForTheNext() {
        String down;
        try (LocalRegistry stopped = LocalRegistry.start()) {
            down = stopped.url();
        }

        decoding(down + ", " + registry.url() + "/", Map.of()).accept(message).hasRows(row(1));
        assertThatThrownBy(RegistryClient.of(new RegistrySettings(down, Map.of("retry.timeout.ms", "1")))::check)
                .hasMessageContaining("is not available: cannot connect");
    }

    @Test
    void anInterruptEndsTheWaitForTheRegistryAndStaysSet() {
        registry.failWith(503);
        Thread.currentThread().interrupt();

        assertThatThrownBy(RegistryClient.of(registry.settings())::check)
                .hasCauseInstanceOf(InterruptedIOException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void wrongCredentialsStopTheJobAndAreNotShown() {
        registry.requireAuthorization("Basic dXNlcjpyaWdodA==");
        String url = registry.url().replace("//", "//user:hunter2@");

        assertThatThrownBy(() -> decoding(url, Map.of()).accept(message))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContainingAll(registry.url(), "401", "basic.auth.user.info")
                .hasMessageNotContaining("hunter2");
        assertThat(registry.requests()).hasSize(1);
        assertThat(AVRO.withRegistry(new RegistrySettings(url, Map.of("bearer.auth.token", "hunter3")))
                        .toString())
                .doesNotContain("hunter");
    }

    @Test
    void basicAndBearerCredentialsAreSent() {
        registry.requireAuthorization("Basic dXNlcjpyaWdodA==");
        decoding(registry.url(), Map.of("schema.registry.basic.auth.user.info", "user:right"))
                .accept(message)
                .hasRows(row(1));
        decoding(registry.url().replace("//", "//user:right@"), Map.of())
                .accept(message)
                .hasRows(row(1));
        registry.requireAuthorization("Bearer abc");
        decoding(registry.url(), Map.of("bearer.auth.token", "abc\n"))
                .accept(message)
                .hasRows(row(1));
    }

    @Test
    void aWrongPathStopsTheJobInsteadOfMakingEveryMessageBad() {
        assertThatThrownBy(() -> decoding(registry.url() + "/api", Map.of()).accept(message))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContainingAll("does not answer as a schema registry", "Check --registry");
    }

    @Test
    void referencesAreFollowedAndOneThatIsSharedIsReadOnce() {
        LocalRegistry.Entry money = registry.register("money / cents", record("Money", "cents", "long"));
        LocalRegistry.Entry line = registry.register("line", record("Line", "price", "Money"), money);
        String order = "{'type':'record','name':'Order','namespace':'shop','fields':"
                + "[{'name':'line','type':'Line'},{'name':'total','type':'shop.Money'}]}";
        LocalRegistry.Entry entry = registry.register("orders-value", order.replace('\'', '"'), line, money);

        decoding(registry.url(), Map.of())
                .accept(entry.frame(new byte[] {2, 4}))
                .hasColumns("line struct<price struct<cents long>>, total struct<cents long>")
                .hasRows(row(List.of(row(1L)), row(2L)));
        assertThat(registry.requests()).hasSize(3);
    }

    @Test
    void wrongOptionsAreWrongCalls() {
        assertThatThrownBy(() -> new RegistrySettings("localhost:8081", Map.of()))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("http://localhost:8081");
        assertThatThrownBy(() -> new RegistrySettings(registry.url(), Map.of("basic.auth.userinfo", "secret")))
                .hasMessageContainingAll("no registry option 'basic.auth.userinfo'", "basic.auth.user.info")
                .hasMessageNotContaining("secret");
        assertThatThrownBy(() -> decoding("https://127.0.0.1:1", Map.of("ssl.truststore.location", "absent.p12")))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("ssl.truststore.location absent.p12");
    }

    private static String record(String name, String field, String type) {
        return "{\"type\":\"record\",\"name\":\"shop.%s\",\"fields\":[{\"name\":\"%s\",\"type\":\"%s\"}]}"
                .formatted(name, field, type);
    }

    private static Map<String, String> options(String pairs) {
        return Splitter.on(' ').withKeyValueSeparator('=').split(pairs);
    }

    private static Decoding decoding(String url, Map<String, String> options) {
        return Decoding.of(AVRO.withRegistry(new RegistrySettings(url, options)), null);
    }
}
