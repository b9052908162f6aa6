package io.alluvium.internal.table.write;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionedWriteTest {
    private static final StructType BY_TEXT = StructType.of(nullable("key", STRING), nullable("id", LONG));
    private static final StructType BY_TIME = StructType.of(nullable("id", LONG), nullable("ts", TIMESTAMP));

    @TempDir
    Path folder;

    @Test
    void partitionValuesStayTextAndAnEmptyOneReadsAsNull() {
        Table table = create(BY_TEXT, "key");
        StructVector rows = new StructVector(BY_TEXT);
        for (String key :
                asList("x/y", "../..", "a b+c%20=:#?*", "é😀".repeat(100), "__HIVE_DEFAULT_PARTITION__", null)) {
            Values.append(rows, asList(key, 1L));
        }
        List<List<Object>> expected = new ArrayList<>(Rows.toList(rows));
        Values.append(rows, List.of("", 2L));
        expected.add(asList(null, 2L));

        TableSnapshot snapshot = Tables.append(table, rows);

        assertThat(Tables.read(snapshot)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(KernelReader.read(folder)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(snapshot.files())
                .allSatisfy(file -> assertThat(file.storagePath()).matches("key=[\\w.%-]+/[\\w.-]+"));
    }

    @Test
    void aDayIsDerivedFromNanosecondsToo() {
        StructType schema =
                StructType.of(Field.nullable("at", PrimitiveType.LONG).withUnit(Unit.TIMESTAMP_NANOS));

        TableSnapshot snapshot = Tables.append(create(schema, "day(at)"), Rows.of(schema, List.of(-1L)));

        assertThat(Tables.read(snapshot)).containsExactly(List.of(-1L, LocalDate.of(1969, 12, 31)));
    }

    @Test
    void aTimestampPartitionIsTheSameInstantInEveryZone() {
        List<Object> row = List.of(1L, Instant.parse("2026-03-01T23:30:00.000123Z"));
        TimeZone original = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone(java.time.ZoneId.of("Asia/Tokyo")));
        try {
            assertThat(Tables.read(Tables.append(create(BY_TIME, "ts"), Rows.of(BY_TIME, row))))
                    .containsExactly(row);
        } finally {
            TimeZone.setDefault(original);
        }
        assertThat(KernelReader.read(folder)).containsExactly(row);
    }

    @Test
    void derivedColumnsAreCutInUtc() {
        Instant time = Instant.parse("1969-12-31T23:59:59.999999Z");

        Tables.append(
                create(BY_TIME, "month(ts),day(ts),hour(ts)"), Rows.of(BY_TIME, List.of(1L, time), asList(2L, null)));

        assertThat(KernelReader.read(folder))
                .containsExactlyInAnyOrder(
                        List.of(1L, time, "1969-12", LocalDate.of(1969, 12, 31), "1969-12-31-23"),
                        asList(2L, null, null, null, null));
    }

    @Test
    void aRoundRobinBackfillWritesOneFilePerPartitionInLittleMemory() {
        BufferPool budget = new BufferPool(16 << 20);
        TableWriter writer = new TableWriter(create(BY_TIME, "day(ts)").snapshot(), WriteMode.STREAMING, budget);
        for (int round = 0; round < 10; round++) {
            writer.write(days(2000));
        }

        assertThat(writer.flush().files()).hasSize(2000).allMatch(file -> file.rows() == 10);
    }

    @Test
    void aStreamWritesItsOldestPartitionsToMakeRoomForMore() {
        Table table = create(BY_TIME, "day(ts)");

        try (TableWriter writer = new TableWriter(table.snapshot(), WriteMode.STREAMING, new BufferPool(1 << 30))) {
            writer.write(days(TableWriter.MAX_OPEN_PARTITIONS + 2));

            assertThat(folder.toFile().list())
                    .containsExactlyInAnyOrder("_delta_log", "ts_day=1970-01-01", "ts_day=1970-01-02");
        }
    }

    @Test
    void aLoadOfTooManyPartitionsIsRefused() {
        TableWriter writer = new TableWriter(create(BY_TIME, "ts").snapshot(), WriteMode.LOAD, new BufferPool(1 << 30));

        assertThatThrownBy(() -> writer.write(days(TableWriter.MAX_OPEN_PARTITIONS + 1)))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContaining("more than 20000 partitions of ts", "day(column)");
    }

    private static StructVector days(int count) {
        StructVector rows = new StructVector(BY_TIME);
        for (long day = 0; day < count; day++) {
            Values.append(rows, List.of(day, Instant.EPOCH.plus(Duration.ofDays(day))));
        }
        return rows;
    }

    private Table create(StructType schema, String partitioning) {
        return Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(schema).withPartitioning(Partitioning.parse(partitioning)));
    }
}
