package io.alluvium.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FlinkReleaseTest {
    @Test
    void anOlderFlinkIsRefusedWithBothVersions() {
        assertThatThrownBy(new FlinkRelease("1.20.1")::checkSupported)
                .hasMessageContaining("needs Flink 2.0 or later, and this is Flink 1.20.1");
    }

    @Test
    void versionsCompareByNumberWhateverAVendorAdds() {
        assertThat(Stream.of("1.20.1", "2.0.0-amzn-1", "2.1-SNAPSHOT", "2.10.0", "3.0.0", "<unknown>")
                        .filter(version -> new FlinkRelease(version).isAtLeast(2, 1)))
                .containsExactly("2.1-SNAPSHOT", "2.10.0", "3.0.0", "<unknown>");
        assertThat(FlinkRelease.running().version()).startsWith("2.");
    }
}
