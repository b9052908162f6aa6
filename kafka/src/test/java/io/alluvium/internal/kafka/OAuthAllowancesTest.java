package io.alluvium.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class OAuthAllowancesTest {
    private static final String URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

    private final Properties system = new Properties();

    @Test
    void theEndpointOfEachJobIsListedOnce() {
        List.of("file:/a", "file:/b", "file:/a").forEach(this::grant);

        assertThat(system).containsEntry(URLS, "file:/a,file:/b");
    }

    @Test
    void aListThatTheOwnerOfTheJvmHasSetIsLeftAlone() {
        system.setProperty(URLS, "file:/theirs");

        grant("file:/a");

        assertThat(system).containsOnly(Map.entry(URLS, "file:/theirs"));
    }

    private void grant(String endpoint) {
        OAuthAllowances.grant(Map.of("sasl.oauthbearer.token.endpoint.url", endpoint), system);
    }
}
