package io.alluvium.internal.bench.compaction;

import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.MessageFormat;
import java.io.IOException;

/** TPC-H lineitem as vectors, for cases that write to a table without Kafka. */
public final class LineitemRows {
    private LineitemRows() {}

    public static StructVector generate(int rows) throws IOException {
        Lineitem workload = new Lineitem();
        MessageDecoder decoder = MessageDecoders.create(
                DecoderSettings.of(MessageFormat.AVRO)
                        .withAvroSchema(workload.schema().toString()),
                null);
        workload.generate(rows, (group, value) -> {
            try {
                decoder.decode(Message.of(null, value));
            } catch (BadMessageException e) {
                throw new IllegalStateException(e);
            }
        });
        return decoder.rows();
    }

    static StructVector slice(StructVector rows, int from, int to) {
        StructVector slice = new StructVector(rows.schema());
        slice.appendRange(rows, from, to);
        return slice;
    }
}
