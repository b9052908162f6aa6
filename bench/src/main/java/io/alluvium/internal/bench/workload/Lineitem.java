package io.alluvium.internal.bench.workload;

import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Iterator;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** TPC-H's largest table, at the scale factor that has just enough rows: 16 flat columns in about 100 bytes of Avro. */
public final class Lineitem implements Workload {
    /** A little under the true figure, which varies. */
    private static final double ROWS_PER_SCALE_FACTOR = 5_990_000;

    @Override
    public String name() {
        return "lineitem";
    }

    @Override
    public Schema schema() throws IOException {
        return Workload.readSchema("lineitem.avsc");
    }

    @Override
    public String checksumColumn() {
        return "l_partkey";
    }

    @Override
    public long generate(int rows, Sink sink) throws IOException {
        Iterator<LineItem> items = new LineItemGenerator(Math.max(0.01, rows / ROWS_PER_SCALE_FACTOR), 1, 1).iterator();
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        Encoder encoder = EncoderFactory.get().binaryEncoder(message, null);
        long checksum = 0;
        for (int row = 0; row < rows; row++) {
            LineItem item = items.next();
            message.reset();
            encode(item, encoder);
            sink.send(row / RUN, message.toByteArray());
            checksum += item.getPartKey();
        }
        return checksum;
    }

    private static void encode(LineItem item, Encoder encoder) throws IOException {
        encoder.writeLong(item.getOrderKey());
        encoder.writeLong(item.getPartKey());
        encoder.writeLong(item.getSupplierKey());
        encoder.writeInt(item.getLineNumber());
        for (long hundredths : new long[] {
            item.getQuantity() * 100, item.getExtendedPriceInCents(), item.getDiscountPercent(), item.getTaxPercent()
        }) {
            encoder.writeBytes(BigInteger.valueOf(hundredths).toByteArray());
        }
        encoder.writeString(item.getReturnFlag());
        encoder.writeString(item.getStatus());
        encoder.writeInt(item.getShipDate());
        encoder.writeInt(item.getCommitDate());
        encoder.writeInt(item.getReceiptDate());
        for (String text : List.of(item.getShipInstructions(), item.getShipMode(), item.getComment())) {
            encoder.writeString(text);
        }
        encoder.flush();
    }
}
