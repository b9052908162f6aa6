package io.alluvium.internal.table.changes;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Delete;
import io.alluvium.internal.table.commit.Purge;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErasureFeedTest {
    private static final StructType SCHEMA =
            StructType.of(nullable("id", LONG), nullable("email", STRING), nullable("city", STRING));

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"true, ''", "false, ''", "true, city", "true, id"})
    void theFeedOfAnErasureHasTheKeyAlone(boolean deletionVectors, String partitioning) throws IOException {
        Table table = create(new PrimaryKey(List.of("id"), null), partitioning, deletionVectors);
        KeyedTables.upsert(table, new KeyedMerger(), rows());

        assertThat(erase(table)).containsExactly(asList(1L, null, null, "delete"));
        for (DataFile file : table.entry(2).orElseThrow().changeFiles()) {
            assertThat(file + Files.readString(folder.resolve(file.storagePath()), StandardCharsets.ISO_8859_1))
                    .doesNotContain("ann@", "Rome");
        }
    }

    @Test
    void withoutAKeyItOnlyTellsThatARowHasGone() {
        Table table = create(PrimaryKey.NONE, "", true);
        Tables.append(table, rows());

        assertThat(erase(table)).containsExactly(asList(null, null, null, "delete"));
    }

    private Table create(PrimaryKey key, String partitioning, boolean deletionVectors) {
        return Tables.create(
                TableLocation.of(folder),
                new TableDefinition(
                        SCHEMA,
                        Partitioning.parse(partitioning),
                        key,
                        Tables.settings(
                                "delta.enableChangeDataFeed=true", "delta.enableDeletionVectors=" + deletionVectors)));
    }

    private static StructVector rows() {
        StructVector rows = new StructVector(SCHEMA);
        Values.append(rows, List.of(1L, "ann@example.com", "Rome"));
        Values.append(rows, List.of(2L, "bob@example.com", "Oslo"));
        return rows;
    }

    /** Returns the feed of the erasure's commits. */
    private static List<List<Object>> erase(Table table) {
        MatchingRows erased = Tables.matching(table, "id = 1");
        Delete.erasing(erased).commit(table);
        new Purge(erased).commitAll(table);
        List<List<Object>> changes = new ArrayList<>();
        try (ChangeFeed feed = ChangeFeed.open(table, 2, table.snapshot().version())) {
            for (StructVector rows = feed.next(); rows != null; rows = feed.next()) {
                for (int row = 0; row < rows.size(); row++) {
                    changes.add(new ArrayList<Object>(((List<?>) Values.get(rows, row)).subList(0, 4)));
                }
            }
        }
        return changes;
    }
}
