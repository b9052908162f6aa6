package io.alluvium.internal.jobs.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlinkOptionsTest {
    @Test
    void aMisspeltKeyIsPointedOut() {
        assertThat(FlinkOptions.doubts(Map.of("restart-stategy.type", "none", "speed", "high")))
                .map(Problem::toString)
                .satisfiesExactly(
                        doubt -> assertThat(doubt)
                                .startsWith("--flink restart-stategy.type is no option")
                                .endsWith("Did you mean restart-strategy.type?"),
                        doubt -> assertThat(doubt).startsWith("--flink speed is no option"));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            execution.state-recovery.path, file:///savepoint
            state.checkpoints.dir,         file:///checkpoints
            rest.port,                     8082
            metrics.reporter.prom.port,    9249
            """)
    void currentKeysOlderOnesAndThoseOfPlugInsPass(String key, String value) {
        assertThat(FlinkOptions.doubts(Map.of(key, value))).isEmpty();
    }

    @Test
    void aRequiredOptionCannotBeChangedUnderItsOlderName() {
        assertThatThrownBy(() -> FlinkOptions.requiring(
                        Map.of("pipeline.operator-chaining", "false"),
                        Map.of("pipeline.operator-chaining.enabled", "true"),
                        "this job"))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("pipeline.operator-chaining=false is refused: this job needs true");
    }
}
