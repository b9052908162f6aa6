package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.load.files.AvroFile;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.avro.AvroBlockDecoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A run of small blocks is one batch for another thread. A large block has to be read in order, a batch at a time. */
final class AvroBatches implements BatchSource {
    private static final int BATCH_BYTES = 1 << 19;
    private static final int LARGE_BLOCK_BYTES = 8 << 20;

    private final SourceFile file;
    private final DecoderSettings settings;
    private final StructType schema;
    private final AvroFile blocks;
    private final int mostRows;
    private final Queue<AvroBlockDecoder> idleDecoders = new ConcurrentLinkedQueue<>();
    private AvroFile.@Nullable Block pending;

    AvroBatches(SourceFile file, DecoderSettings settings, StructType schema) throws IOException {
        this.file = file;
        this.settings = settings;
        this.schema = schema;
        blocks = AvroFile.open(file);
        mostRows = BatchSource.mostRows(schema);
    }

    @Override
    public @Nullable Supplier<Batch> next() throws IOException {
        if (pending == null || pending.recordsLeft() == 0) {
            pending = blocks.nextBlock();
        }
        if (pending != null && isLarge(pending)) {
            Batch batch = decode(List.of(pending), true);
            return () -> batch;
        }
        List<AvroFile.Block> run = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        while (pending != null && !isLarge(pending) && rows < mostRows && bytes < BATCH_BYTES) {
            run.add(pending);
            rows += pending.recordsLeft();
            bytes += pending.storedBytes();
            pending = blocks.nextBlock();
        }
        return run.isEmpty() ? null : () -> decode(run, false);
    }

    @Override
    public void close() throws IOException {
        blocks.close();
    }

    private boolean isLarge(AvroFile.Block block) {
        return block.storedBytes() > LARGE_BLOCK_BYTES || block.recordsLeft() > 8L * mostRows;
    }

    private Batch decode(List<AvroFile.Block> run, boolean partly) {
        AvroBlockDecoder idle = idleDecoders.poll();
        AvroBlockDecoder decoder = idle == null ? new AvroBlockDecoder(blocks.schema(), settings, schema) : idle;
        AvroFile.RecordReader reader = decoder::read;
        long first = run.get(0).nextRecord();
        for (AvroFile.Block block : run) {
            while (block.recordsLeft() > 0 && !(partly && isFull(decoder))) {
                block.readNext(reader);
            }
        }
        Batch batch = Batch.take(decoder.rows(), row -> file.place(first + row));
        idleDecoders.add(decoder);
        if (blocks.calendar().legacy()) {
            LegacyDates.convert(batch.rows(), blocks.calendar());
        }
        return batch;
    }

    private boolean isFull(AvroBlockDecoder decoder) {
        int rows = decoder.rows().size();
        return rows >= mostRows || (rows % 32 == 1 && decoder.rows().usedBytes(0, rows) > LARGE_BLOCK_BYTES);
    }
}
