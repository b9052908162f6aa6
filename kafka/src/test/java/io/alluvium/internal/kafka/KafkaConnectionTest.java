package io.alluvium.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class KafkaConnectionTest {
    private static final KafkaConnection PLAIN = KafkaConnection.to(MemoryCluster.BROKERS);

    static Stream<Arguments> failures() {
        return Stream.of(
                Arguments.of(new TimeoutException("x"), true, "does not answer. Check the address"),
                Arguments.of(new NetworkException("Reset."), true, "failed: Reset."),
                Arguments.of(
                        new SslAuthenticationException("x", new IOException("No path")),
                        false,
                        "failed: No path. Check ssl.truststore"),
                Arguments.of(
                        new SaslAuthenticationException("Wrong password"),
                        false,
                        "refused the login: Wrong password. Check sasl"),
                Arguments.of(new TopicAuthorizationException("Not yours"), false, "denied access: Not yours. Grant"),
                Arguments.of(new UnsupportedVersionException("No ids"), false, "is too old: No ids."));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void aFailureNamesTheBrokersAndSaysWhetherItMayPass(KafkaException failure, boolean passes, String words) {
        AlluviumException explained = PLAIN.explain(new ExecutionException(failure));

        assertThat(explained).hasMessageContainingAll("Kafka at " + MemoryCluster.BROKERS, words);
        assertThat(explained.problem().passes()).isEqualTo(passes);
    }

    @Test
    void aRefusedTokenIsWorthAnotherTry() {
        Problem problem = PLAIN.withDefaults(Map.of("sasl.mechanism", "OAUTHBEARER"))
                .explain(new SaslAuthenticationException("Expired"))
                .problem();

        assertThat(problem.passes()).isTrue();
        assertThat(problem.toString()).endsWith("Check the token's scope and audience.");
    }

    @Test
    void anImpossibleNameIsAWrongCall() {
        assertThat(PLAIN.explain(new InvalidTopicException("a b"))).isInstanceOf(UsageException.class);
    }

    @Test
    void aMalformedLoginIsNotQuoted() {
        KafkaConnection connection = PLAIN.withDefaults(Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "Module required opensesame;"));

        assertThatThrownBy(connection::admin)
                .isInstanceOf(UsageException.class)
                .hasMessageStartingWith("sasl.jaas.config is malformed")
                .satisfies(failure ->
                        assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain("opensesame"));
        assertThat(connection.toString()).doesNotContain("opensesame");
    }

    @Test
    void aFrontEndWithoutKafkasOptionsIsNotToldToCheckThem() {
        Problem problem = KafkaErrors.explainCreation("b", new KafkaException("Invalid value"))
                .problem();

        assertThat(problem.toString()).endsWith("Check --brokers, --kafka and --kafka-config.");
        assertThat(problem.worded((option, value) -> Optional.empty()))
                .isEqualTo("The Kafka client cannot start: Invalid value.");
    }

    @Test
    void propertiesOnWhichReadingExactlyOnceRestsAreOverriddenWithANotice() {
        KafkaConnection connection = PLAIN.withDefaults(
                Map.of("isolation.level", "read_uncommitted", "enable.auto.commit", "FALSE", "group.id", "g"));

        ConsumerConfig config = connection.reader(ConsumerConfig::new);

        assertThat(config.getString("isolation.level")).isEqualTo("read_committed");
        assertThat(config.getString("group.id")).isNull();
        assertThat(connection.ignoredProperties()).singleElement().asString().contains("isolation.level is ignored");
    }

    @Test
    void theUsersBrokersWinOverRememberedOnes() {
        assertThat(PLAIN.orAt("127.0.0.1:2")).isEqualTo(PLAIN);
        assertThat(new KafkaConnection(Map.of()).orAt(MemoryCluster.BROKERS)).isEqualTo(PLAIN);
    }

    @Test
    void aMissingTopicIsToldWithSomeThatExist() {
        MemoryCluster cluster = new MemoryCluster();
        assertThatThrownBy(() -> cluster.topic("x"))
                .hasMessageEndingWith("It has no topics yet; alluvium produce creates one.");

        IntStream.range(10, 22).forEach(number -> cluster.create("t" + number, 1));
        assertThatThrownBy(() -> cluster.topic("x")).hasMessageEndingWith("t18, t19 and 2 more.");
    }
}
