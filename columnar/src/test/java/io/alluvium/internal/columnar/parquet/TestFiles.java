package io.alluvium.internal.columnar.parquet;

import com.google.common.io.MoreFiles;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.io.LocalInputFile;

/** A temporary folder of Parquet files. Unlike JUnit's, it serves properties too. */
final class TestFiles implements AutoCloseable {
    private final Path folder;
    private int count;

    record Written(Path path, FileStatistics statistics) {
        RowgroupFileReader open() throws IOException {
            return RowgroupFileReader.open(new LocalInputFile(path));
        }
    }

    /** Rows of one nullable column, named c. */
    static StructVector column(DataType type, Stream<?> values) {
        StructVector rows = new StructVector(StructType.of(Field.nullable("c", type)));
        values.forEach(value -> Values.append(rows, Collections.singletonList(value)));
        return rows;
    }

    static List<List<Object>> read(Path path) throws IOException {
        try (RowgroupFileReader file = RowgroupFileReader.open(new LocalInputFile(path))) {
            return read(file, file.schema());
        }
    }

    static List<List<Object>> read(RowgroupFileReader file, StructType wanted) throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        for (int rowgroup = 0; rowgroup < file.rowgroupCount(); rowgroup++) {
            RowgroupReader batches = file.read(rowgroup, wanted);
            for (StructVector batch = batches.next(); batch != null; batch = batches.next()) {
                rows.addAll(Rows.toList(batch));
            }
        }
        return rows;
    }

    TestFiles() throws IOException {
        folder = Files.createTempDirectory("columnar");
    }

    Path newPath() {
        return folder.resolve(count++ + ".parquet");
    }

    Written write(StructVector rows) throws IOException {
        return write(rows, WriteOptions.COLUMNSTORE, rows.size());
    }

    Written write(StructVector rows, WriteOptions options, int rowgroupRows) throws IOException {
        Path path = newPath();
        try (RowgroupFileWriter writer = new RowgroupFileWriter(Files.newOutputStream(path), rows.schema(), options)) {
            for (int from = 0; from < rows.size(); from += rowgroupRows) {
                writer.write(rows, from, Math.min(rows.size(), from + rowgroupRows));
            }
            return new Written(path, writer.finish());
        }
    }

    @Override
    public void close() throws IOException {
        MoreFiles.deleteRecursively(folder);
    }
}
