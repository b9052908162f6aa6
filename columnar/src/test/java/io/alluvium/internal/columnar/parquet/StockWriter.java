package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.testing.StockReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Makes another engine's files, with parquet-java alone. */
final class StockWriter {
    private StockWriter() {}

    /** Writes a row for each filler, under a schema of these fields in Parquet's own notation. */
    @SafeVarargs
    static Path write(Path file, String fields, Consumer<Group>... fillers) throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
        try (ParquetWriter<Group> writer = builder(file, schema).build()) {
            for (Consumer<Group> filler : fillers) {
                Group row = new SimpleGroup(schema);
                filler.accept(row);
                writer.write(row);
            }
        }
        return file;
    }

    /** Writes the rows of a file again, with other options. */
    static Path rewrite(Path source, Path target, UnaryOperator<ExampleParquetWriter.Builder> options)
            throws IOException {
        try (ParquetFileReader reader = StockReader.open(source, FilterCompat.NOOP)) {
            MessageType schema = reader.getFileMetaData().getSchema();
            try (ParquetWriter<Group> writer =
                    options.apply(builder(target, schema)).build()) {
                for (PageReadStore pages = reader.readNextRowGroup();
                        pages != null;
                        pages = reader.readNextRowGroup()) {
                    RecordReader<Group> rows = new ColumnIOFactory()
                            .getColumnIO(schema)
                            .getRecordReader(pages, new GroupRecordConverter(schema));
                    for (long row = 0; row < pages.getRowCount(); row++) {
                        writer.write(rows.read());
                    }
                }
            }
        }
        return target;
    }

    private static ExampleParquetWriter.Builder builder(Path file, MessageType schema) {
        return ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new Configuration(false))
                .withType(schema);
    }
}
