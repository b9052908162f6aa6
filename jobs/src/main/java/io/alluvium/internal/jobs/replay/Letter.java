package io.alluvium.internal.jobs.replay;

import com.google.common.collect.Multimap;
import io.alluvium.internal.jobs.decode.Recipe;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.sink.DecodedRows;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A dead letter that now gives rows.
 *
 * @param overridden those of its rows whose key has changed again since; filled as that is found out
 */
record Letter(String id, ConsumerRecord<ByteBuffer, ByteBuffer> record, Decoders decoders, BitSet overridden) {
    /**
     * How its topic's messages are decoded.
     *
     * @param now with the replay's options
     * @param before as ingest did it
     */
    record Decoders(Recipe recipe, RowMaker now, RowMaker before) {}

    record Row(Letter letter, int index, Change change) {
        void override() {
            letter.overridden.set(index);
        }
    }

    TopicPartition partition() {
        return new TopicPartition(record.topic(), record.partition());
    }

    DecodedRows decode() {
        return decoders.now.make(List.of(record));
    }

    /** Adds a row for each of its changes, by key. */
    void addRows(List<Change> changes, Multimap<ByteBuffer, Row> rows) {
        for (int index = 0; index < changes.size(); index++) {
            rows.put(changes.get(index).key(), new Row(this, index, changes.get(index)));
        }
    }
}
