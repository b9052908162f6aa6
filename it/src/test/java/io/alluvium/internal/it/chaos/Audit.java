package io.alluvium.internal.it.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.alluvium.internal.it.chaos.Feed.Kind;
import io.alluvium.internal.it.chaos.Feed.Message;
import io.alluvium.internal.it.chaos.Feed.Sent;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Holds every version of a table against the messages, with Delta Kernel and none of the product's code: a version has
 * exactly the rows of the messages below the offsets that it records.
 *
 * <p>An unclean election gives a partition's offsets out again. The table's offset is one of the old log until it is
 * set back, and one of the new log from then on. So a job that reads on has rows too many, a reset to before the point
 * where the logs part has too, and one to after it has lost rows.
 */
final class Audit {
    static final Pattern OFFSET = Pattern.compile(".*:offset:.*:(\\d+)");

    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<Sent> messages;
    private final boolean keyed;

    /** How far the table has read each log. */
    private final Map<Log, Long> offsets = new HashMap<>();

    /** How often each partition's offset has been set back. */
    private final Multiset<Integer> resets = HashMultiset.create();

    private int versions;
    private int compactions;

    /** A partition between two unclean elections. */
    private record Log(int partition, int elections) {
        static Log of(Sent sent) {
            return new Log(sent.partition(), sent.message().elections());
        }
    }

    Audit(List<Sent> messages, boolean keyed) {
        this.messages = messages;
        this.keyed = keyed;
    }

    void checkTable(Path table) {
        checkVersions(table, rows -> {});
        assertThat(stillInKafka().stream().filter(sent -> !isCommitted(sent)))
                .as("messages that were never committed")
                .isEmpty();
    }

    /** The sink records no offsets. Each version must hold every row of a partition up to the last that it has. */
    void checkTableOfSink(Path table) {
        checkVersions(
                table,
                rows -> rows.forEach(row -> {
                    Sent sent = messages.get(Math.toIntExact((Long) row.get("id")));
                    offsets.merge(Log.of(sent), sent.offset() + 1, Math::max);
                }));
        assertThat(messages.stream().filter(sent -> sent.message().kind() == Kind.ROW && !isCommitted(sent)))
                .as("rows that were never committed")
                .isEmpty();
    }

    void checkDeadLetters(Path table) {
        Tables.forEachVersion(table, (rows, version) -> {
            assertThat(letters(rows)).as("dead letters of version %d", version).doesNotHaveDuplicates();
            versions++;
        });
        assertThat(letters(Tables.rows(table)))
                .as("dead letters")
                .containsExactlyInAnyOrderElementsOf(messages.stream()
                        .filter(sent -> sent.message().kind() == Kind.BROKEN && isCommitted(sent))
                        .map(sent -> List.<Object>of(
                                sent.partition(),
                                sent.offset(),
                                new String(sent.message().value(), UTF_8)))
                        .toList());
    }

    int versions() {
        return versions;
    }

    int compactions() {
        return compactions;
    }

    private void checkVersions(Path table, Consumer<List<Map<String, Object>>> beforeEach) {
        long last = Tables.version(table);
        Tables.forEachVersion(table, (rows, version) -> {
            beforeEach.accept(rows);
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
            if (version == last) {
                rows.forEach(this::checkCargo);
            }
            versions++;
        });
    }

    private void checkCargo(Map<String, Object> row) {
        Message message = messages.get(Math.toIntExact((Long) row.get("id"))).message();
        assertThat(Objects.equals(row.get("cargo"), message.kind() == Kind.LARGE_ROW ? message.cargo() : null))
                .as("whether the cargo of %s is intact", message)
                .isTrue();
    }

    /** The last message that each offset was given to. */
    private Collection<Sent> stillInKafka() {
        Map<String, Sent> byPlace = new HashMap<>();
        messages.forEach(sent -> byPlace.put(sent.partition() + "@" + sent.offset(), sent));
        return byPlace.values();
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
                move(
                        Integer.parseInt(offset.group(1)),
                        action.at("/txn/version").asLong());
            }
        }
        if (actions.stream().anyMatch(action -> !action.at("/remove/dataChange").asBoolean(true))) {
            compactions++;
        }
    }

    private void move(int partition, long offset) {
        if (offset < offsets.getOrDefault(new Log(partition, resets.count(partition)), 0L)) {
            resets.add(partition);
        }
        offsets.put(new Log(partition, resets.count(partition)), offset);
    }

    private Multiset<List<Object>> expectedRows() {
        Map<Long, List<Object>> rows = new HashMap<>();
        messages.stream().filter(this::isCommitted).map(Sent::message).forEach(message -> {
            long key = keyed ? message.account() : message.id();
            if (message.kind() == Kind.TOMBSTONE) {
                rows.remove(key);
            } else if (message.kind() != Kind.BROKEN) {
                rows.put(key, List.of(message.id(), message.account(), message.shard()));
            }
        });
        return HashMultiset.create(rows.values());
    }

    private boolean isCommitted(Sent sent) {
        return sent.offset() < offsets.getOrDefault(Log.of(sent), 0L);
    }

    private static List<List<Object>> letters(List<Map<String, Object>> rows) {
        return rows.stream()
                .map(letter -> List.of(
                        letter.get("partition"), letter.get("offset"), new String((byte[]) letter.get("value"), UTF_8)))
                .toList();
    }
}
