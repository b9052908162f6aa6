package io.alluvium.internal.bench.frame;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.io.LocalInputFile;

/**
 * What a contender left behind, read back outside its timing.
 *
 * @param bytes those of the live data files
 * @param checksum the sum of one column of longs
 */
public record TableFacts(long rows, long bytes, int files, long checksum, long rowsInFullRowgroups) {
    private static final int FULL_ROWGROUP = 1 << 20;

    public static TableFacts of(Path table, String checksumColumn) throws IOException {
        return of(liveFiles(table), checksumColumn);
    }

    public static TableFacts of(List<Path> files, String checksumColumn) throws IOException {
        StructType column = StructType.of(Field.nullable(checksumColumn, LONG));
        long rows = 0;
        long bytes = 0;
        long checksum = 0;
        long full = 0;
        for (Path path : files) {
            bytes += Files.size(path);
            try (RowgroupFileReader file = RowgroupFileReader.open(new LocalInputFile(path))) {
                rows += file.rows();
                checksum += sum(file, column);
                full += IntStream.range(0, file.rowgroupCount())
                        .mapToLong(file::rowgroupRows)
                        .filter(size -> size >= FULL_ROWGROUP)
                        .sum();
            }
        }
        return new TableFacts(rows, bytes, files.size(), checksum, full);
    }

    public long percentInFullRowgroups() {
        return Math.round(100.0 * rowsInFullRowgroups / rows);
    }

    private static long sum(RowgroupFileReader file, StructType column) throws IOException {
        long sum = 0;
        for (int rowgroup = 0; rowgroup < file.rowgroupCount(); rowgroup++) {
            RowgroupReader batches = file.read(rowgroup, column);
            for (StructVector batch = batches.next(); batch != null; batch = batches.next()) {
                sum += Arrays.stream(((LongVector) batch.child(0)).values(), 0, batch.size())
                        .sum();
            }
        }
        return sum;
    }

    /** Those of a Delta table without deleted rows, or else all Parquet files under a folder. */
    public static List<Path> liveFiles(Path table) throws IOException {
        if (!Files.exists(table.resolve("_delta_log"))) {
            return parquetFiles(table);
        }
        return Table.open(TableLocation.of(table)).snapshot().files().stream()
                .map(file -> table.resolve(file.storagePath()))
                .toList();
    }

    private static List<Path> parquetFiles(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".parquet")).toList();
        }
    }
}
