package io.alluvium.internal.load;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadTableTest {
    private static final StructType SCHEMA = StructType.of(
            Field.nullable("id", LONG), Field.nullable("region", STRING), Field.nullable("at", TIMESTAMP));
    private static final Instant MAY = Instant.parse("2026-05-17T10:00:00Z");

    private Path original;
    private Loading loading;
    private Path copy;

    @BeforeEach
    void fillTable(@TempDir Path folder) {
        original = folder.resolve("original");
        loading = new Loading(folder);
        copy = loading.table();
        Table table = Tables.create(
                TableLocation.of(original),
                TableDefinition.of(SCHEMA)
                        .withPartitioning(Partitioning.parse("region,day(at)"))
                        .withSettings(Tables.settings("delta.enableDeletionVectors=true")));
        Tables.append(table, Rows.of(SCHEMA, List.of(1L, "007", MAY), List.of(2L, "007", MAY), List.of(3L, "us", MAY)));
        Annotate.NOTES.commit(table, attempt -> {
            Progress progress = new Progress(attempt.snapshot(), "default");
            return Notes.of("WRITE")
                    .and(progress.setPosition("orders-0", 3))
                    .and(progress.setIdentity("orders", "first"));
        });
        Tables.delete(table, "id = 2");
    }

    @Test
    void aCopyHasTheLiveRowsInItsOwnPartitionsAndTheOffsets() {
        loading.copyOf(original).partitionBy("month(at)").run();

        Progress copied = new Progress(Table.open(TableLocation.of(copy)).snapshot(), "default");
        assertThat(Tables.read(copied.snapshot()))
                .containsExactlyInAnyOrder(List.of(1L, "007", MAY, "2026-05"), List.of(3L, "us", MAY, "2026-05"));
        assertThat(copied.positions()).isEqualTo(Map.of("orders-0", 3L));
        assertThat(copied.identity("orders")).contains("first");
    }

    @Test
    void anExistingTableGainsTheRowsAndKeepsItsOwnOffsets() {
        Table table = Tables.create(copy, Tables.IDS);

        loading.copyOf(original).columns("id").run();

        assertThat(Tables.read(table.snapshot())).containsExactlyInAnyOrder(List.of(1L), List.of(3L));
        assertThat(Progress.pipelines(table.snapshot())).isEmpty();
    }
}
