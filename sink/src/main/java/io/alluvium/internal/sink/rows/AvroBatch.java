package io.alluvium.internal.sink.rows;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.schemas.avro.AvroBlockDecoder;
import io.alluvium.internal.schemas.avro.AvroDeclaration;
import io.alluvium.internal.schemas.avro.AvroInput;
import io.alluvium.internal.schemas.messages.BadMessageException;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.core.memory.ByteArrayOutputStreamWithPos;
import org.jspecify.annotations.Nullable;

/** Encodes each record and hands it to ingest's decoder, so that a record and its message give the same row. */
final class AvroBatch<T extends IndexedRecord> implements RowFormat.Batch<T> {
    private final Schema schema;
    private final AvroBlockDecoder decoder;
    private final ByteArrayOutputStreamWithPos bytes = new ByteArrayOutputStreamWithPos();
    private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);
    private final AvroInput input = new AvroInput();
    private @Nullable Class<?> recordClass;
    private @Nullable ExactDatumWriter writer;

    AvroBatch(Schema schema, StructType table) {
        this.schema = schema;
        decoder = new AvroBlockDecoder(
                AvroDeclaration.of(schema),
                DecoderSettings.of(MessageFormats.AVRO).withWidening(true).newBatch(table));
    }

    @Override
    public void append(T element) throws BadMessageException {
        if (writer == null || recordClass != element.getClass()) {
            recordClass = element.getClass();
            writer = new ExactDatumWriter(schema, recordClass);
        }
        bytes.reset();
        try {
            writer.write(element, encoder);
            encoder.flush();
        } catch (IOException | RuntimeException e) {
            throw new BadMessageException("The record does not fit its schema: " + e.getMessage());
        }
        decoder.read(input.reset(bytes.getBuf(), 0, bytes.getPosition()));
    }

    @Override
    public StructVector rows() {
        return decoder.rows();
    }
}
