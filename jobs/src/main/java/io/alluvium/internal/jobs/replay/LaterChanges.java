package io.alluvium.internal.jobs.replay;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.offsets.Obstacles;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds the rows of one partition's letters that a later message has overridden. A keyed table keeps no trace of a
 * deleted key, nor of which message wrote a row, so this reads the partition again from the first letter on. A letter
 * whose own message Kafka no longer holds cannot be judged, as a later one may be gone too.
 */
final class LaterChanges {
    private static final int FETCH_BYTES = 4 << 20;

    private record Row(Letter letter, int index, Change change) {}

    private final TopicPartition partition;
    private final TopicReplay topic;
    private final Supplier<Cluster> kafka;
    private final TableSnapshot table;
    private final ImmutableListMultimap<Long, Letter> byOffset;
    private final ListMultimap<ByteBuffer, Row> standing = ArrayListMultimap.create();
    private final Set<String> seen = new HashSet<>();
    private long next;
    private boolean changed;

    LaterChanges(List<Letter> letters, TopicReplay topic, Supplier<Cluster> kafka, TableSnapshot table) {
        this.topic = topic;
        this.kafka = kafka;
        this.table = table;
        partition = letters.get(0).partition();
        byOffset = Multimaps.index(letters, letter -> letter.record().offset());
        next = byOffset.keySet().stream().mapToLong(Long::longValue).min().orElseThrow();
        try (Cluster cluster = kafka.get()) {
            new Obstacles(new Offsets(table, topic.recipe().pipeline()), cluster.topic(partition.topic()), cluster)
                    .checkIdentity();
            next = Math.max(next, cluster.earliest(List.of(partition)).getOrDefault(partition, next));
        }
    }

    boolean canJudge(Letter letter) {
        return seen.contains(letter.id());
    }

    /** Reads up to where any pipeline has got in this version. Returns whether that has changed a verdict. */
    boolean catchUp(TableSnapshot snapshot) {
        long end = Progress.pipelines(snapshot).stream()
                .mapToLong(pipeline -> new Offsets(snapshot, pipeline).all().getOrDefault(partition, 0L))
                .max()
                .orElse(0);
        changed = false;
        if (end > next) {
            try (Cluster cluster = kafka.get();
                    BatchConsumer consumer = BatchConsumer.fetching(FETCH_BYTES, cluster)) {
                consumer.read(partition, next, end);
                while (!consumer.isDone()) {
                    consumer.pollOrFail().forEach(batch -> batch.records().forEach(this::take));
                }
            }
            next = end;
        }
        return changed;
    }

    private void take(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        DecodedRows decoded = decode(record);
        if (decoded.truncate()) {
            List.copyOf(standing.values()).forEach(this::override);
        }
        List<Change> changes = Change.of(decoded, table);
        for (Change change : changes) {
            standing.get(change.key()).stream()
                    .filter(row -> change.overrides(row.change()))
                    .toList()
                    .forEach(this::override);
        }
        for (Letter letter : byOffset.get(record.offset())) {
            if (Objects.equals(letter.record().value(), record.value()) && seen.add(letter.id())) {
                changed = true;
                for (int index = 0; index < changes.size(); index++) {
                    standing.put(changes.get(index).key(), new Row(letter, index, changes.get(index)));
                }
            }
        }
    }

    private DecodedRows decode(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        DecodedRows decoded = topic.now().make(List.of(record));
        return decoded.tally().deadLetters() == 0 ? decoded : topic.before().make(List.of(record));
    }

    private void override(Row row) {
        row.letter().overridden().set(row.index());
        standing.remove(row.change().key(), row);
        changed = true;
    }
}
