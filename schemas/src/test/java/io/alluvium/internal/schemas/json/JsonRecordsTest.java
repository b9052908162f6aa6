package io.alluvium.internal.schemas.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import io.alluvium.internal.schemas.messages.BadMessageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class JsonRecordsTest {
    @Test
    void linesArraysAndPrettyPrintingGiveTheSameRecords() throws IOException {
        assertThat(split("\uFEFF{\"a\":1}\r\n\r\n{\"a\":\"}\\\"\"}"))
                .containsExactly("1 {\"a\":1}", "3 {\"a\":\"}\\\"\"}");
        assertThat(split("[\n{\n\"a\":{}\n},\n{}\n]\n")).containsExactly("2 {\n\"a\":{}\n}", "5 {}");
        assertThat(split(" [] ")).isEmpty();
        assertThat(split("")).isEmpty();
    }

    @Test
    void aFaultComesAfterTheRecordsBeforeIt() throws IOException {
        assertThat(split("[{},{}"))
                .containsExactly("1 {}", "1 {}", "1 The file breaks off before its array is closed.");
        assertThat(split("{}\nid,name\n"))
                .containsExactly("1 {}", "2 A record is a JSON object, but here stands \"id,name\".");
        assertThat(split("{}\n{\"a\":")).containsExactly("1 {}", "2 {\"a\":");
    }

    @Property(tries = 12, seed = "31", shrinking = ShrinkingMode.OFF)
    void recordsAreWholeWhereverAChunkEnds(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        StringBuilder file = new StringBuilder();
        List<String> expected = new ArrayList<>();
        while (file.length() < 2_000_000) {
            String text = List.of("\\", "\"", "{", "}é").get(random.nextInt(4));
            int length = random.nextInt(random.nextInt(3000) == 0 ? 700_000 : 30);
            String record = "{\"a\":{\"b\":" + TextNode.valueOf(text.repeat(length)) + "}}";
            expected.add(expected.size() + 1 + " " + record);
            file.append(record).append('\n');
        }

        assertThat(split(file.toString())).isEqualTo(expected);
    }

    /** Each record, and any fault, after its line. */
    private static List<String> split(String file) throws IOException {
        JsonRecords records = new JsonRecords(new ByteArrayInputStream(file.getBytes(UTF_8)));
        List<String> found = new ArrayList<>();
        try {
            for (JsonRecords.Chunk chunk = records.next(); chunk != null; chunk = records.next()) {
                for (JsonRecords.Span span : chunk.records()) {
                    found.add(
                            span.line() + " " + new String(chunk.bytes(), span.from(), span.to() - span.from(), UTF_8));
                }
            }
        } catch (BadMessageException e) {
            found.add(records.line() + " " + e.getMessage());
        }
        return found;
    }
}
