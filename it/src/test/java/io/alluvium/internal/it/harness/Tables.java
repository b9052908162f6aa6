package io.alluvium.internal.it.harness;

import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * Reads tables with Delta Kernel's stock engine and none of our code, deletion vectors and partition values included.
 * Values have the classes that {@code Values} gives.
 */
public final class Tables {
    private static final Engine ENGINE = DefaultEngine.create(new Configuration());

    private Tables() {}

    /** The latest version, or -1 while there is no table. */
    public static long version(Path table) {
        if (!Files.isDirectory(table.resolve("_delta_log"))) {
            return -1;
        }
        try (Stream<Path> log = Files.list(table.resolve("_delta_log"))) {
            return log.map(file -> file.getFileName().toString())
                    .filter(name -> name.matches("\\d{20}\\.json"))
                    .mapToLong(name -> Long.parseLong(name.substring(0, 20)))
                    .max()
                    .orElse(-1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows by column name, in no order. A table that does not exist yet has none. */
    public static List<Map<String, Object>> rows(Path table) {
        return version(table) < 0 ? List.of() : rows(table, version(table));
    }

    public static List<Map<String, Object>> rows(Path table, long version) {
        return read(snapshot(table, version).getScanBuilder().build());
    }

    /** One column's values, in no order. A table that does not have the column yet has none. */
    public static List<Object> column(Path table, String name) {
        if (version(table) < 0) {
            return List.of();
        }
        Snapshot snapshot = snapshot(table, version(table));
        if (snapshot.getSchema().indexOf(name) < 0) {
            return List.of();
        }
        StructType wanted = new StructType().add(snapshot.getSchema().get(name));
        return read(snapshot.getScanBuilder().withReadSchema(wanted).build()).stream()
                .map(row -> row.get(name))
                .toList();
    }

    /** A column of whole numbers, sorted, for comparing with a range. */
    public static long[] sorted(Path table, String name) {
        return column(table, name).stream()
                .mapToLong(value -> ((Number) value).longValue())
                .sorted()
                .toArray();
    }

    /** Gives the rows of every version in turn. A file is read once for each deletion vector that it has. */
    public static void forEachVersion(Path table, ObjLongConsumer<List<Map<String, Object>>> reader) {
        Map<String, List<Map<String, Object>>> files = new HashMap<>();
        for (long version = 0, last = version(table); version <= last; version++) {
            reader.accept(read(snapshot(table, version).getScanBuilder().build(), files), version);
        }
    }

    private static Snapshot snapshot(Path table, long version) {
        return Table.forPath(ENGINE, table.toAbsolutePath().toString()).getSnapshotAsOfVersion(ENGINE, version);
    }

    private static List<Map<String, Object>> read(Scan scan) {
        return read(scan, new HashMap<>());
    }

    private static List<Map<String, Object>> read(Scan scan, Map<String, List<Map<String, Object>>> known) {
        Row state = scan.getScanState(ENGINE);
        List<Map<String, Object>> rows = new ArrayList<>();
        for (FilteredColumnarBatch files : scan.getScanFiles(ENGINE).toInMemoryList()) {
            for (Row file : files.getRows().toInMemoryList()) {
                String id = InternalScanFileUtils.getAddFileStatus(file).getPath() + " "
                        + InternalScanFileUtils.getDeletionVectorDescriptorFromRow(file);
                rows.addAll(known.computeIfAbsent(id, unread -> readFile(state, file)));
            }
        }
        return rows;
    }

    private static List<Map<String, Object>> readFile(Row state, Row file) {
        List<Map<String, Object>> rows = new ArrayList<>();
        try (CloseableIterator<FilteredColumnarBatch> batches = Scan.transformPhysicalData(
                ENGINE,
                state,
                file,
                ENGINE.getParquetHandler()
                        .readParquetFiles(
                                Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                                ScanStateRow.getPhysicalDataReadSchema(state),
                                Optional.empty())
                        .map(FileReadResult::getData))) {
            batches.forEachRemaining(batch -> addRows(batch, rows));
            return rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void addRows(FilteredColumnarBatch batch, List<Map<String, Object>> rows) {
        List<String> names = batch.getData().getSchema().fieldNames();
        for (int row = 0; row < batch.getData().getSize(); row++) {
            if (batch.getSelectionVector().isEmpty()
                    || batch.getSelectionVector().get().getBoolean(row)) {
                Map<String, Object> values = new LinkedHashMap<>();
                for (int column = 0; column < names.size(); column++) {
                    values.put(
                            names.get(column), KernelValues.get(batch.getData().getColumnVector(column), row));
                }
                rows.add(values);
            }
        }
    }
}
