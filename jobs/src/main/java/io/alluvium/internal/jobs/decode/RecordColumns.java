package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Writes what Kafka knows of a record into vectors, the same way for {@code --kafka-columns} and for dead letters. */
final class RecordColumns {
    private static final long MICROS_PER_MILLI = 1000;

    /** The end of the year 9999. Past it a producer has sent another unit, and readers would fail on the value. */
    private static final long LAST_MILLI = 253_402_300_799_999L;

    private RecordColumns() {}

    /** Appends to the first five children: topic, partition, offset, timestamp and key. */
    static void appendOrigin(StructVector rows, ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        Values.append(rows.child(0), record.topic());
        ((IntVector) rows.child(1)).append(record.partition());
        ((LongVector) rows.child(2)).append(record.offset());
        if (record.timestamp() < 0 || record.timestamp() > LAST_MILLI) {
            rows.child(3).appendNull();
        } else {
            ((LongVector) rows.child(3)).append(record.timestamp() * MICROS_PER_MILLI);
        }
        appendBytes(rows.child(4), record.key());
    }

    static void appendBytes(Vector column, @Nullable ByteBuffer bytes) {
        if (bytes == null) {
            column.appendNull();
        } else {
            ((BytesVector) column).append(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }
    }

    static void appendHeaders(Vector column, Headers headers) {
        ListVector list = (ListVector) column;
        StructVector pairs = (StructVector) list.elements();
        for (Header header : headers) {
            Values.append(pairs.child(0), header.key());
            Values.append(pairs.child(1), header.value());
            pairs.endRow();
        }
        list.endList();
    }
}
