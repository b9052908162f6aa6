package io.alluvium.internal.cli.testing;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** A table of sensor readings with rowgroups of 100 rows, which a test fills as it needs. */
public record Readings(Path folder, Table table) {
    public static final StructType SCHEMA = StructType.of(
            Field.nullable("id", LONG),
            Field.nullable("sensor", LONG),
            Field.nullable("at", TIMESTAMP),
            Field.nullable("note", STRING));
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    /** @param settings each as {@code key=value} */
    public static Readings create(Path folder, String partitionBy, String... settings) {
        Map<String, String> all = Tables.settings("rowgroup.max-rows=100", "rowgroup.bulk-min-rows=10");
        all.putAll(Tables.settings(settings));
        TableDefinition definition = TableDefinition.of(SCHEMA)
                .withPartitioning(Partitioning.parse(partitionBy))
                .withSettings(all);
        return new Readings(folder, Tables.create(TableLocation.of(folder), definition));
    }

    /** A reading an hour, from sensors in no order. */
    public static List<?> row(long id, String note) {
        return List.of(id, id * 37 % 101, START.plus(Duration.ofHours(id)), note);
    }

    /** The same table, for a writer whose clock is behind. */
    public Readings ago(Duration time) {
        return new Readings(folder, Table.open(table.location(), Clock.offset(table.clock(), time.negated())));
    }

    public void append(int commits, int rowsEach) {
        append(commits, rowsEach, id -> row(id, "ok"));
    }

    /** Ids carry on from the number of rows. */
    public void append(int commits, int rowsEach, LongFunction<List<?>> row) {
        for (int commit = 0; commit < commits; commit++) {
            long first = table.snapshot().liveRows();
            Tables.append(
                    table,
                    Rows.of(
                            SCHEMA,
                            LongStream.range(first, first + rowsEach)
                                    .mapToObj(row)
                                    .toArray(List<?>[]::new)));
        }
    }
}
