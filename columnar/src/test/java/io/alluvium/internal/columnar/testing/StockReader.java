package io.alluvium.internal.columnar.testing;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Reads a file of ours with parquet-java alone, checksums verified, into rows as {@link Rows#toList} shapes them. */
public final class StockReader {
    private static final Configuration CONFIGURATION = new Configuration(false);

    private StockReader() {}

    public static List<List<Object>> read(Path file) {
        return read(file, FilterCompat.NOOP);
    }

    /** The rows of the pages that statistics, dictionaries, Bloom filters and the page index do not rule out. */
    public static List<List<Object>> read(Path file, FilterCompat.Filter filter) {
        try (ParquetFileReader reader = open(file, filter)) {
            MessageType schema = reader.getFileMetaData().getSchema();
            List<List<Object>> rows = new ArrayList<>();
            for (PageReadStore pages = reader.readNextFilteredRowGroup();
                    pages != null;
                    pages = reader.readNextFilteredRowGroup()) {
                RecordReader<Group> records = new ColumnIOFactory()
                        .getColumnIO(schema)
                        .getRecordReader(pages, new GroupRecordConverter(schema));
                for (long row = 0; row < pages.getRowCount(); row++) {
                    rows.add(fields(records.read()));
                }
            }
            return rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Overwrites the pages of some rowgroups, so that only a reader that skips them succeeds. */
    public static void ruinRowgroups(Path path, Predicate<BlockMetaData> chosen) throws IOException {
        try (ParquetFileReader reader = open(path, FilterCompat.NOOP);
                RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            for (BlockMetaData rowgroup :
                    reader.getRowGroups().stream().filter(chosen).toList()) {
                file.seek(rowgroup.getStartingPos());
                file.write(new byte[(int) rowgroup.getCompressedSize()]);
            }
        }
    }

    public static ParquetFileReader open(Path file, FilterCompat.Filter filter) throws IOException {
        ParquetReadOptions options = ParquetReadOptions.builder(new HadoopParquetConfiguration(CONFIGURATION))
                .usePageChecksumVerification(true)
                .withRecordFilter(filter)
                .build();
        return ParquetFileReader.open(new LocalInputFile(file), options);
    }

    private static List<Object> fields(Group group) {
        List<Object> values = new ArrayList<>();
        for (int field = 0; field < group.getType().getFieldCount(); field++) {
            values.add(group.getFieldRepetitionCount(field) == 0 ? null : value(group, field));
        }
        return values;
    }

    private static Object value(Group group, int field) {
        Type type = group.getType().getType(field);
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        if (!type.isPrimitive()) {
            return annotation == null
                    ? fields(group.getGroup(field, 0))
                    : collection(group.getGroup(field, 0), annotation);
        }
        return switch (type.asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> (Object) group.getBoolean(field, 0);
            case FLOAT -> group.getFloat(field, 0);
            case DOUBLE -> group.getDouble(field, 0);
            case INT32 ->
                annotation == null ? group.getInteger(field, 0) : number(group.getInteger(field, 0), annotation);
            case INT64 -> annotation == null ? group.getLong(field, 0) : number(group.getLong(field, 0), annotation);
            default -> {
                byte[] bytes = group.getBinary(field, 0).getBytes();
                if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
                    yield new BigDecimal(new BigInteger(bytes), decimal.getScale());
                }
                yield annotation == null ? ByteBuffer.wrap(bytes) : group.getString(field, 0);
            }
        };
    }

    private static Object collection(Group group, LogicalTypeAnnotation annotation) {
        List<List<Object>> entries = new ArrayList<>();
        for (int entry = 0; entry < group.getFieldRepetitionCount(0); entry++) {
            entries.add(fields(group.getGroup(0, entry)));
        }
        if (annotation instanceof ListLogicalTypeAnnotation) {
            return entries.stream().map(entry -> entry.get(0)).toList();
        }
        Map<Object, Object> map = new LinkedHashMap<>();
        entries.forEach(entry -> map.put(entry.get(0), entry.get(1)));
        return map;
    }

    private static Object number(long number, LogicalTypeAnnotation annotation) {
        if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
            return BigDecimal.valueOf(number, decimal.getScale());
        }
        if (annotation instanceof DateLogicalTypeAnnotation) {
            return LocalDate.ofEpochDay(number);
        }
        if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
            Instant instant = Instant.EPOCH.plus(
                    number, ChronoUnit.valueOf(timestamp.getUnit().name()));
            return timestamp.isAdjustedToUTC() ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        }
        return switch (((IntLogicalTypeAnnotation) annotation).getBitWidth()) {
            case Byte.SIZE -> (Object) (byte) number;
            case Short.SIZE -> (short) number;
            case Integer.SIZE -> (int) number;
            default -> number;
        };
    }
}
