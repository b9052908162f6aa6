package io.alluvium.internal.load;

import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.testing.AvroData;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.testing.KernelReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;

/** A folder with input files and one table, which a load fills and Delta Kernel reads. */
record Loading(Path folder) {
    static final Schema IDS = AvroData.schema("id:long");

    static byte[] ids(String codec, long from, long to) {
        return AvroData.container(IDS, codec, (Iterable<Object>) () -> LongStream.range(from, to)
                .<Object>mapToObj(id -> AvroData.record(IDS, id))
                .iterator());
    }

    static byte[] gzip(Object content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(Decoding.bytes(content));
        }
        return bytes.toByteArray();
    }

    /** @param content bytes, or JSON with single quotes for double ones */
    Path file(String name, Object content) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.write(file, Decoding.bytes(content));
    }

    Path parquet(String name, StructVector rows) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        try (RowgroupFileWriter writer =
                new RowgroupFileWriter(Files.newOutputStream(file), rows.schema(), WriteOptions.COLUMNSTORE)) {
            for (int from = 0; from < rows.size(); from += 100) {
                writer.write(rows, from, Math.min(rows.size(), from + 100));
            }
            writer.finish();
        }
        return file;
    }

    Path table() {
        return folder.resolve("table");
    }

    LoadCall of(Path... files) {
        return of(List.of(files));
    }

    LoadCall of(List<Path> files) {
        return new LoadCall(table(), files, null);
    }

    LoadCall copyOf(Path original) {
        return new LoadCall(table(), List.of(), original);
    }

    TableSnapshot snapshot() {
        return Table.open(TableLocation.of(table())).snapshot();
    }

    List<List<Object>> rows() {
        return KernelReader.read(table());
    }

    List<Path> storedFiles() throws IOException {
        if (!Files.exists(table())) {
            return List.of();
        }
        try (Stream<Path> all = Files.walk(table())) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
