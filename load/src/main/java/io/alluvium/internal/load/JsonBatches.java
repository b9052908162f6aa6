package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.load.files.BadRecordException;
import io.alluvium.internal.load.files.JsonFile;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The reading thread only finds where the records are. Others parse them, and may not add a column. */
final class JsonBatches implements BatchSource {
    private final DecoderSettings settings;
    private final StructType schema;
    private final JsonFile records;
    private final int mostRows;
    private final Queue<MessageDecoder> idleDecoders = new ConcurrentLinkedQueue<>();

    /** A record that the schema does not hold. One that is inferred from all records may. */
    static final class MisfitException extends RuntimeException {
        private static final long serialVersionUID = 1;

        final BadRecordException fault;

        MisfitException(BadRecordException fault) {
            super(fault);
            this.fault = fault;
        }
    }

    JsonBatches(SourceFile file, DecoderSettings settings, StructType schema) throws IOException {
        this.settings = settings.withEvolution(false);
        this.schema = schema;
        records = new JsonFile(file);
        mostRows = BatchSource.mostRows(schema);
    }

    /** Throws for the first record that is not JSON. */
    static void checkSyntax(SourceFile file) {
        try (JsonFile json = new JsonFile(file)) {
            for (JsonFile.Part part = json.next(1); part != null; part = json.next(1)) {
                part.checkSyntax(0);
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    @Override
    public @Nullable Supplier<Batch> next() throws IOException {
        JsonFile.Part part = records.next(mostRows);
        return part == null ? null : () -> decode(part);
    }

    @Override
    public void close() throws IOException {
        records.close();
    }

    private Batch decode(JsonFile.Part part) {
        MessageDecoder idle = idleDecoders.poll();
        MessageDecoder decoder = idle == null ? MessageDecoders.create(settings, schema) : idle;
        Message message = new Message();
        for (int index = 0; index < part.size(); index++) {
            try {
                decoder.decode(part.view(index, message));
            } catch (BadMessageException e) {
                throw new MisfitException(new BadRecordException(part.place(index), e.getMessage()));
            }
        }
        Batch batch = Batch.take(decoder.rows(), part::place);
        idleDecoders.add(decoder);
        return batch;
    }
}
