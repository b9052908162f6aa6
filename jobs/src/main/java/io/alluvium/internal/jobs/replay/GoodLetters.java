package io.alluvium.internal.jobs.replay;

import static java.util.stream.Collectors.groupingBy;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.decode.Letters;
import io.alluvium.internal.jobs.decode.Recipe;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.LetterIds;
import io.alluvium.internal.table.read.TableReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The letters of a dead-letter table that now give rows, as many as one commit should take. */
final class GoodLetters {
    private static final int MAX_LETTERS = 100_000;
    private static final long MAX_BYTES = 128 << 20;

    private final Replay replay;
    private final TableSnapshot main;
    private final TableSnapshot letters;
    private final Map<String, Optional<TopicReplay>> topics = new HashMap<>();
    private final List<Letter> good = new ArrayList<>();
    private long bytes;

    /**
     * @param tried the ids that earlier rounds have dealt with, which this one adds to; a message that was read twice,
     *     after a reset, has two letters of one id
     */
    GoodLetters(Replay replay, TableSnapshot main, TableSnapshot letters, Set<String> tried, ReplayTally tally) {
        this.replay = replay;
        this.main = main;
        this.letters = letters;
        letters.files().stream().takeWhile(file -> !isFull()).forEach(file -> read(file, tried, tally));
        good.sort(Comparator.comparingLong(letter -> letter.record().offset()));
        good.stream()
                .map(Letter::record)
                .collect(groupingBy(ConsumerRecord::topic))
                .forEach((name, records) -> topic(name).orElseThrow().now().checkNames(records));
    }

    /** Those of one partition are in its order. */
    List<Letter> all() {
        return good;
    }

    /** Whether it stopped short of the last letter. */
    boolean isFull() {
        return good.size() >= MAX_LETTERS || bytes >= MAX_BYTES;
    }

    TopicReplay topicOf(Letter letter) {
        return topic(letter.record().topic()).orElseThrow();
    }

    private void read(DataFile file, Set<String> tried, ReplayTally tally) {
        try (TableReader reader = TableReader.open(letters, file)) {
            for (StructVector batch = reader.next(); batch != null && !isFull(); batch = reader.next()) {
                for (int row = 0; row < batch.size(); row++) {
                    String id = LetterIds.of(batch, row);
                    if (tried.add(id)) {
                        Letter letter = new Letter(id, Letters.toRecord(batch, row), new BitSet());
                        topic(letter.record().topic()).ifPresent(topic -> judge(letter, topic.now(), tally));
                    }
                }
            }
        }
    }

    private void judge(Letter letter, RowMaker maker, ReplayTally tally) {
        ConsumerRecord<ByteBuffer, ByteBuffer> record = letter.record();
        maker.make(List.of(record));
        Problem fault = maker.faults().get(0);
        if (fault == null) {
            good.add(letter);
            bytes += record.value() == null ? 0 : record.value().remaining();
        } else {
            tally.keep(letter, fault);
        }
    }

    /** Empty if the topic's letters are another table's. */
    private Optional<TopicReplay> topic(String name) {
        return topics.computeIfAbsent(
                name,
                topic -> Recipe.of(letters, topic)
                        .filter(recipe -> recipe.tableId().equals(main.tableId()))
                        .map(recipe -> new TopicReplay(
                                recipe,
                                RowMaker.forReplay(replay.overrides().apply(recipe.decoding()), main, topic),
                                new RowMaker(replay.withLogin(recipe.decoding()), main, topic))));
    }
}
