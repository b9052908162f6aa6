package io.alluvium.internal.jobs.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.testing.Tables;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class LettersTest {
    private static final long NOON = Instant.parse("2024-05-17T12:00:00Z").toEpochMilli();

    @Test
    void aLetterGivesBackItsRecordThoughThatLayInTheMiddleOfAFetch() {
        ConsumerRecord<ByteBuffer, ByteBuffer> record = record(NOON, ByteBuffer.wrap("..key..".getBytes(UTF_8), 2, 3));

        ConsumerRecord<ByteBuffer, ByteBuffer> back = throughALetter(record);

        assertThat(Letters.place(back)).isEqualTo("topic t, partition 2, offset 7");
        assertThat(back.timestamp()).isEqualTo(NOON);
        assertThat(back.key()).isEqualTo(UTF_8.encode("key"));
        assertThat(back.value()).isNull();
        assertThat(back.headers()).isEqualTo(record.headers());
    }

    @Test
    void aTimeThatNoReaderCouldShowIsLeftOut() {
        assertThat(throughALetter(record(NOON * 1000, null)).timestamp()).isEqualTo(ConsumerRecord.NO_TIMESTAMP);
    }

    @Test
    void kafkasColumnsRepeatForEachRowOfAMessage() {
        RowOrigins origins = new RowOrigins();
        origins.set(0, 1);
        origins.set(1, 1);

        StructVector rows =
                new KafkaColumns().addTo(Tables.ids(0, 2), List.of(record(0, null), record(NOON, null)), origins);

        assertThat(rows.schema().names())
                .containsExactly("id", "_topic", "_partition", "_offset", "_timestamp", "_key", "_headers");
        assertThat(Rows.toList(rows))
                .extracting(row -> row.subList(0, 6))
                .containsExactly(
                        asList(0L, "t", 2, 7L, Instant.ofEpochMilli(NOON), null),
                        asList(1L, "t", 2, 7L, Instant.ofEpochMilli(NOON), null));
    }

    private static ConsumerRecord<ByteBuffer, ByteBuffer> throughALetter(
            ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        StructVector letters = new StructVector(DeadLetters.SCHEMA);
        Letters.append(letters, record, "bad", true);
        return Letters.toRecord(letters, 0);
    }

    private static ConsumerRecord<ByteBuffer, ByteBuffer> record(long time, ByteBuffer key) {
        Headers headers = new RecordHeaders().add("a", new byte[] {1}).add("a", null);
        return new ConsumerRecord<>(
                "t", 2, 7, time, TimestampType.CREATE_TIME, 0, 0, key, null, headers, Optional.empty());
    }
}
