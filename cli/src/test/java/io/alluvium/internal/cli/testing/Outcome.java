package io.alluvium.internal.cli.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;

/** How a command ended, and what it printed. */
public record Outcome(int status, String out, String err) {
    @CanIgnoreReturnValue
    public Outcome succeeded() {
        assertThat(status).as("the status of %s", this).isZero();
        return this;
    }

    /** Asserts the status, and that there is one error message, with these words and without a stack trace. */
    @CanIgnoreReturnValue
    public Outcome failed(int expectedStatus, String... words) {
        assertThat(status).as("the status of %s", this).isEqualTo(expectedStatus);
        assertThat(err.lines().filter(line -> line.startsWith("error: ")))
                .as(err)
                .hasSize(1);
        assertThat(err).doesNotContainPattern("(?m)^\\s+at [\\w.$/]+\\(").doesNotContainPattern("\\.\\w+Exception");
        for (String word : words) {
            assertThat(err.substring(err.indexOf("error: "))).contains(word);
        }
        return this;
    }

    /** The standard output of a successful command that was given {@code --json}. */
    public JsonNode json() {
        try {
            return new ObjectMapper().readTree(succeeded().out);
        } catch (JsonProcessingException e) {
            throw new AssertionError("Not JSON: " + out, e);
        }
    }

    /** One field of each object of {@link #json}, as text. */
    public List<String> column(String field) {
        return json().valueStream().map(row -> row.required(field).asText()).toList();
    }
}
