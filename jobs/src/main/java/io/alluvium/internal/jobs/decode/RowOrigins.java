package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.table.rows.RowFacts;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** For each decoded row of a batch, the index of the record that it came from. */
final class RowOrigins {
    private int[] records = new int[0];

    /** Rows are set in their order. */
    void set(int row, int record) {
        if (row == records.length) {
            records = Arrays.copyOf(records, 2 * row + 1);
        }
        records[row] = record;
    }

    /** Records {@code from} up to {@code to} have given a row each. */
    void setEach(int firstRow, int from, int to) {
        for (int record = from; record < to; record++) {
            set(firstRow + record - from, record);
        }
    }

    int of(int row) {
        return records[row];
    }

    /** Tells the facts where in Kafka so many rows lie, which are at least one, and all of one partition. */
    void addTo(RowFacts facts, List<ConsumerRecord<ByteBuffer, ByteBuffer>> batch, int rows) {
        long[] offsets = new long[rows];
        Arrays.setAll(offsets, row -> batch.get(records[row]).offset());
        facts.from(
                Offsets.inputOf(
                        new TopicPartition(batch.get(0).topic(), batch.get(0).partition())),
                offsets);
    }
}
