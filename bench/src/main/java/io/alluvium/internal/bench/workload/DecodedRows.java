package io.alluvium.internal.bench.workload;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import java.io.IOException;

/** A workload of Avro messages as vectors, for cases that write to a table without Kafka. */
public final class DecodedRows {
    private DecodedRows() {}

    public static StructVector of(Workload workload, int rows) throws IOException {
        MessageDecoder decoder = new MessageDecoder(
                DecoderSettings.of(MessageFormats.AVRO)
                        .withSchema(workload.schema().toString()),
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
}
