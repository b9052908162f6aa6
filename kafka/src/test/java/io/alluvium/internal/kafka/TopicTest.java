package io.alluvium.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class TopicTest {
    private static final Topic WITHOUT_ID = Topic.of("t", "east", Uuid.ZERO_UUID, 1);
    private static final Topic WITH_ID = Topic.of("t", "east", new Uuid(1, 2), 1);

    @Test
    void anIdOfZerosIsUnknownAndARealOneIsAdopted() {
        assertThat(WITHOUT_ID.hasId()).isFalse();
        assertThat(WITH_ID.reconcile("east/AAAAAAAAAAAAAAAAAAAAAA")).contains(WITH_ID.identity());
    }

    @Test
    void aKnownIdIsKeptWhileABrokerGivesNone() {
        assertThat(WITHOUT_ID.reconcile(WITH_ID.identity())).contains(WITH_ID.identity());
        assertThat(Topic.of("t", null, null, 1).reconcile(WITH_ID.identity())).contains(WITH_ID.identity());
    }

    @Test
    void anotherIdOrAnotherClusterIsAnotherTopic() {
        assertThat(Topic.of("t", "east", new Uuid(3, 4), 1).reconcile(WITH_ID.identity()))
                .isEmpty();
        assertThat(Topic.of("t", "west", Uuid.ZERO_UUID, 1).reconcile(WITHOUT_ID.identity()))
                .isEmpty();
    }
}
