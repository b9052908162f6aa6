package io.alluvium.internal.jobs.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvironmentTest {
    private final Environment environment = new Environment(Map.of("A", "x$1\\${B}", "B", "y", "EMPTY", ""));

    @ParameterizedTest
    @CsvSource({
        "${B}-${B}, y-y",
        "${A}, x$1\\${B}",
        "${NONE:-z}${EMPTY:-z}${B:-z}, zzy",
        "$${B}, ${B}",
        "pa$$word$B, pa$$word$B",
        "${file:/etc/secrets:key}, ${file:/etc/secrets:key}"
    })
    void referencesAreReplacedOnceAndTheRestStays(String text, String expected) {
        assertThat(environment.expand(text, "here")).isEqualTo(expected);
    }

    @Test
    void anUnsetVariableIsNamedWithItsPlaceAndWithoutTheValueAroundIt() {
        assertThatThrownBy(() -> environment.expand(Map.of("login", "hunter2 ${NONE}"), "--kafka"))
                .hasMessageStartingWith("--kafka login: the environment variable NONE is not set")
                .hasMessageNotContaining("hunter2");
    }
}
