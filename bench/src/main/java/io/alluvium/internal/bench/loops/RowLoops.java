package io.alluvium.internal.bench.loops;

import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.bench.workload.ShopEvents;
import io.alluvium.internal.bench.workload.Workload;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.parquet.io.LocalInputFile;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** The stages of a row's way into a file and out again, per row. */
@State(Scope.Thread)
@OperationsPerInvocation(RowLoops.ROWS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls generate first.
public class RowLoops {
    static final int ROWS = 1 << 18;

    private static final int BATCH = 2048;

    @Param({"lineitem", "nested-avro", "nested-json"})
    public String workload;

    private final List<Message> messages = new ArrayList<>();
    private final int[] shuffled = new SplittableRandom(1).ints(BATCH, 0, BATCH).toArray();
    private MessageDecoder decoder;
    private StructVector rows;
    private StructVector buffer;
    private Path file;

    @Setup
    public void generate() throws IOException, BadMessageException {
        Workload source =
                workload.equals("lineitem") ? new Lineitem() : new ShopEvents(workload.replace("nested-", ""));
        source.generate(ROWS, (group, value) -> messages.add(Message.of(null, value)));
        MessageFormat format = source.format().equals("json") ? MessageFormats.JSON : MessageFormats.AVRO;
        decoder = new MessageDecoder(
                DecoderSettings.of(format).withSchema(source.schema().toString()), null);
        for (Message message : messages) {
            decoder.decode(message);
        }
        rows = new StructVector(decoder.rows().schema());
        rows.appendRange(decoder.rows(), 0, ROWS);
        buffer = new StructVector(rows.schema());
        file = Files.createTempFile("alluvium-loops-", ".parquet");
        write(Files.newOutputStream(file), WriteOptions.COLUMNSTORE);
    }

    @TearDown
    public void deleteFile() throws IOException {
        Files.delete(file);
    }

    @Benchmark
    public StructVector decode() throws BadMessageException {
        for (int row = 0; row < ROWS; row++) {
            if (row % BATCH == 0) {
                decoder.clear();
            }
            decoder.decode(messages.get(row));
        }
        return decoder.rows();
    }

    /** What routing a batch to partitions does. */
    @Benchmark
    public StructVector gather() {
        buffer.clear();
        while (buffer.size() < ROWS) {
            buffer.appendSelected(rows, shuffled, 0, BATCH);
        }
        return buffer;
    }

    @Benchmark
    public long encode() throws IOException {
        return write(OutputStream.nullOutputStream(), WriteOptions.NONE);
    }

    @Benchmark
    public long encodeAndCompress() throws IOException {
        return write(OutputStream.nullOutputStream(), WriteOptions.COLUMNSTORE);
    }

    /** What compaction does first. */
    @Benchmark
    public void read(Blackhole sink) throws IOException {
        try (RowgroupFileReader reader = RowgroupFileReader.open(new LocalInputFile(file))) {
            RowgroupReader batches = reader.read(0, rows.schema());
            for (StructVector batch = batches.next(); batch != null; batch = batches.next()) {
                sink.consume(batch);
            }
        }
    }

    private long write(OutputStream target, WriteOptions options) throws IOException {
        try (RowgroupFileWriter writer = new RowgroupFileWriter(target, rows.schema(), options)) {
            writer.write(rows, 0, ROWS);
            writer.finish();
            return writer.bytes();
        }
    }
}
