package io.alluvium.internal.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.alluvium.internal.it.chaos.Feed.Kind;
import io.alluvium.internal.it.chaos.Feed.Sent;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Holds every version of a table against the messages, with Delta Kernel and none of the product's code: a version has
 * exactly the rows of the messages below the offsets that it records.
 */
final class Audit {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern OFFSET = Pattern.compile(".*:offset:.*:(\\d+)");

    private final List<Sent> messages;
    private final boolean keyed;
    private final Map<Integer, Long> offsets = new HashMap<>();
    private int versions;
    private int compactions;

    Audit(List<Sent> messages, boolean keyed) {
        this.messages = messages;
        this.keyed = keyed;
    }

    void checkTable(Path table) {
        Tables.forEachVersion(table, (rows, version) -> {
            follow(table.resolve(String.format(Locale.ROOT, "_delta_log/%020d.json", version)));
            Multiset<List<Object>> found = HashMultiset.create();
            rows.forEach(row -> found.add(List.of(row.get("id"), row.get("account"), row.get("shard"))));
            Multiset<List<Object>> expected = expectedRows();
            assertThat(Multisets.difference(found, expected))
                    .as("rows too many in version %d", version)
                    .isEmpty();
            assertThat(Multisets.difference(expected, found))
                    .as("rows lost in version %d", version)
                    .isEmpty();
            versions++;
        });
        assertThat(messages).as("messages that were never committed").allMatch(this::isCommitted);
    }

    void checkDeadLetters(Path table) {
        Tables.forEachVersion(table, (rows, version) -> {
            assertThat(places(rows)).as("dead letters of version %d", version).doesNotHaveDuplicates();
            versions++;
        });
        assertThat(places(Tables.rows(table)))
                .as("dead letters")
                .containsExactlyInAnyOrderElementsOf(messages.stream()
                        .filter(sent -> sent.message().kind() == Kind.BROKEN)
                        .map(sent -> sent.partition() + "@" + sent.offset())
                        .toList());
    }

    int versions() {
        return versions;
    }

    int compactions() {
        return compactions;
    }

    private void follow(Path commit) {
        List<JsonNode> actions;
        try {
            actions = JSON.readerFor(JsonNode.class)
                    .<JsonNode>readValues(commit.toFile())
                    .readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (JsonNode action : actions) {
            Matcher offset = OFFSET.matcher(action.at("/txn/appId").asText());
            if (offset.matches()) {
                offsets.put(
                        Integer.valueOf(offset.group(1)),
                        action.at("/txn/version").asLong());
            }
        }
        if (actions.stream().anyMatch(action -> !action.at("/remove/dataChange").asBoolean(true))) {
            compactions++;
        }
    }

    private Multiset<List<Object>> expectedRows() {
        Map<Long, List<Object>> rows = new HashMap<>();
        messages.stream().filter(this::isCommitted).map(Sent::message).forEach(message -> {
            long key = keyed ? message.account() : message.id();
            if (message.kind() == Kind.ROW) {
                rows.put(key, List.of(message.id(), message.account(), message.shard()));
            } else if (message.kind() == Kind.TOMBSTONE) {
                rows.remove(key);
            }
        });
        return HashMultiset.create(rows.values());
    }

    private boolean isCommitted(Sent sent) {
        return sent.offset() < offsets.getOrDefault(sent.partition(), 0L);
    }

    private static List<String> places(List<Map<String, Object>> letters) {
        return letters.stream()
                .map(letter -> letter.get("partition") + "@" + letter.get("offset"))
                .toList();
    }
}
