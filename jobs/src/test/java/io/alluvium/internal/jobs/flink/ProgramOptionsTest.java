package io.alluvium.internal.jobs.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.errors.UsageException;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

/** On a managed Flink, which lets no job set an option. */
class ProgramOptionsTest {
    private static final String INTERVAL = "execution.checkpointing.interval";

    private final Configuration cluster =
            Configuration.fromMap(Map.of("execution.program-config.enabled", "false", INTERVAL, "1 min"));
    private final ProgramOptions options = new ProgramOptions(cluster);

    @Test
    void whatTheClusterHasInAnySpellingOrByDefaultIsNotSet() {
        Map<String, String> wanted = Map.of(
                INTERVAL, "60 s", "execution.runtime-mode", "streaming", "parallelism.default", "3", "my.own", "x");

        assertThat(options.differing(Configuration.fromMap(wanted)).keySet())
                .containsOnly("parallelism.default", "my.own");
    }

    @Test
    void theRefusalNamesWhatToSetOutsideButNoSecretAndSettingThoseEndsIt() {
        Configuration program = new Configuration(cluster);
        program.setString(INTERVAL, "10 s");
        program.setString("s3.secret-key", "opensesame");

        assertThatThrownBy(() -> options.check(program))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll(
                        INTERVAL + ": 10 s", "s3.secret-key: as given to --flink", "with --commit-interval 1m")
                .hasMessageNotContaining("opensesame");

        cluster.setString("s3.secret-key", "opensesame");

        cluster.setString(INTERVAL, "10 s");
        assertThatCode(() -> options.check(program)).doesNotThrowAnyException();
    }

    @Test
    void aKeyThatTheClusterExemptsIsAllowed() {
        cluster.setString("execution.program-config.wildcards", INTERVAL);

        assertThat(options.allows(INTERVAL)).isTrue();
        assertThat(options.allows("parallelism.default")).isFalse();
    }
}
