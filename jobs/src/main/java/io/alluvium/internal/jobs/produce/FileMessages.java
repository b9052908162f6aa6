package io.alluvium.internal.jobs.produce;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.load.files.AvroFile;
import io.alluvium.internal.load.files.BadRecordException;
import io.alluvium.internal.load.files.JsonFile;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.avro.AvroDeclaration;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.avro.AvroSkipper;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import java.io.IOException;
import java.util.Arrays;

/** Makes a message of each record of a file: bare Avro from a container, and JSON from the rest. */
final class FileMessages {
    private FileMessages() {}

    @FunctionalInterface
    interface Receiver {
        /** @param record its number in the file */
        void accept(byte[] value, long record) throws IOException, BadMessageException;
    }

    static void read(SourceFile file, Receiver receiver) {
        try {
            switch (file.format()) {
                case AVRO -> readAvro(file, receiver);
                case PARQUET -> readParquet(file, receiver);
                case JSON -> readJson(file, receiver);
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static void readAvro(SourceFile file, Receiver receiver) throws IOException {

        byte[][] datum = new byte[1][];
        try (AvroFile container = AvroFile.open(file)) {
            AvroDeclaration writer = AvroDeclaration.of(AvroSchemas.parseDeclared(container.schemaText()));
            for (AvroFile.Block block = container.nextBlock(); block != null; block = container.nextBlock()) {
                while (block.recordsLeft() > 0) {
                    long record = block.nextRecord();
                    block.readNext(input -> datum[0] = AvroSkipper.copy(writer, input));
                    hand(receiver, datum[0], file, record);
                }
            }
        }
    }

    private static void readParquet(SourceFile file, Receiver receiver) throws IOException {
        long record = 0;
        try (RowgroupFileReader parquet = file.openParquet()) {
            for (int rowgroup = 0; rowgroup < parquet.rowgroupCount(); rowgroup++) {
                RowgroupReader batches = parquet.read(rowgroup, parquet.schema());
                for (StructVector rows = batches.next(); rows != null; rows = batches.next()) {
                    for (int row = 0; row < rows.size(); row++) {
                        hand(receiver, RowJson.of(rows, row), file, ++record);
                    }
                }
            }
        }
    }

    private static void readJson(SourceFile file, Receiver receiver) throws IOException {
        Message message = new Message();
        try (JsonFile json = new JsonFile(file)) {
            for (JsonFile.Part part = json.next(Integer.MAX_VALUE); part != null; part = json.next(Integer.MAX_VALUE)) {
                for (int index = 0; index < part.size(); index++) {
                    Message.Part text = part.view(index, message).value();
                    part.checkSyntax(index);
                    try {
                        receiver.accept(
                                Arrays.copyOfRange(text.bytes(), text.offset(), text.end()),
                                part.firstRecord() + index);
                    } catch (BadMessageException e) {
                        throw new BadRecordException(part.place(index), e.getMessage());
                    }
                }
            }
        }
    }

    private static void hand(Receiver receiver, byte[] value, SourceFile file, long record) throws IOException {
        try {
            receiver.accept(value, record);
        } catch (BadMessageException e) {
            throw new BadRecordException(file.place(record), e.getMessage());
        }
    }
}
