package io.alluvium.internal.bench.workload;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** An id and 199 measurements, counters, flags and labels, of which a quarter are often null. */
public final class Wide implements Workload {
    private static final int COLUMNS = 200;

    /** The columns take these kinds in turn. */
    private enum Kind {
        COUNTER(Schema.Type.INT, false),
        MEASUREMENT(Schema.Type.DOUBLE, false),
        LABEL(Schema.Type.STRING, false),
        REFERENCE(Schema.Type.LONG, false),
        FLAG(Schema.Type.BOOLEAN, false),
        CODE(Schema.Type.INT, false),
        SPARSE_LABEL(Schema.Type.STRING, true),
        SPARSE_MEASUREMENT(Schema.Type.DOUBLE, true);

        private static final Kind[] ALL = values();

        final Schema.Type type;
        final boolean sparse;

        Kind(Schema.Type type, boolean sparse) {
            this.type = type;
            this.sparse = sparse;
        }

        static Kind of(int column) {
            return ALL[column % ALL.length];
        }
    }

    @Override
    public String name() {
        return "wide";
    }

    @Override
    public Schema schema() {
        var fields = SchemaBuilder.record("Wide").fields().requiredLong("id");
        for (int column = 1; column < COLUMNS; column++) {
            Schema type = Schema.create(Kind.of(column).type);
            fields.name("c" + column)
                    .type(Kind.of(column).sparse ? Schema.createUnion(Schema.create(Schema.Type.NULL), type) : type)
                    .noDefault();
        }
        return fields.endRecord();
    }

    @Override
    public String checksumColumn() {
        return "id";
    }

    @Override
    public long generate(int rows, Sink sink) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        Encoder encoder = EncoderFactory.get().binaryEncoder(message, null);
        for (int row = 0; row < rows; row++) {
            message.reset();
            encoder.writeLong(row);
            for (int column = 1; column < COLUMNS; column++) {
                encode(column, random, encoder);
            }
            encoder.flush();
            sink.send(row / RUN, message.toByteArray());
        }
        return (long) rows * (rows - 1) / 2;
    }

    private static void encode(int column, SplittableRandom random, Encoder encoder) throws IOException {
        Kind kind = Kind.of(column);
        if (kind.sparse) {
            boolean present = random.nextInt(4) == 0;
            encoder.writeIndex(present ? 1 : 0);
            if (!present) {
                return;
            }
        }
        switch (kind) {
            case COUNTER -> encoder.writeInt(Workload.skewed(random, 50 * column));
            case CODE -> encoder.writeInt(random.nextInt(2 + column % 11));
            case REFERENCE -> encoder.writeLong(Workload.skewed(random, 10_000 * column));
            case FLAG -> encoder.writeBoolean(random.nextInt(10) == 0);
            case MEASUREMENT, SPARSE_MEASUREMENT -> encoder.writeDouble(random.nextInt(100 * column) / 100.0);
            case LABEL, SPARSE_LABEL -> encoder.writeString("value-" + Workload.skewed(random, 5 * column));
        }
    }
}
