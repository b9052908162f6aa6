package io.alluvium.internal.cli.changes;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Pasted;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeCommandsTest {
    private static final StructType PEOPLE =
            StructType.of(nullable("id", LONG), nullable("contact", StructType.of(nullable("email", STRING))));

    @TempDir
    Path folder;

    private Table table;

    @BeforeEach
    void insertThreeAndUpdateOne() {
        table = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(PEOPLE)
                        .withPrimaryKey(new PrimaryKey(List.of("id"), null))
                        .withSettings(Tables.settings("delta.enableChangeDataFeed=true")));
        KeyedTables.upsert(
                table, new KeyedMerger(), Rows.of(PEOPLE, person(1, "secret-old"), person(2, "b"), person(3, "c")));
        KeyedTables.upsert(table, new KeyedMerger(), Rows.of(PEOPLE, person(1, "secret-new"), person(4, "d")));
    }

    @Test
    void changesPrintsTheColumnsWithEachChangesTypeAndVersion() {
        assertThat(Cli.run("delete", folder, "--where", "contact.email = 'b'")
                        .succeeded()
                        .out())
                .contains("Deleted 1 row.");

        assertThat(Cli.run("changes", folder, "--from", 2, "--json").json())
                .extracting(row -> row.get("_commit_version") + " "
                        + row.get("_change_type").asText() + " "
                        + row.at("/contact/email").asText())
                .containsExactlyInAnyOrder(
                        "2 update_preimage secret-old", "2 update_postimage secret-new", "2 insert d", "3 delete b");
        assertThat(Cli.run("changes", folder, "--from", 0, "--to", 1)
                        .succeeded()
                        .out())
                .contains("insert")
                .doesNotContain("update");
    }

    @ParameterizedTest
    @ValueSource(strings = {"id = 1", "contact.email = 'secret-new'"})
    void afterAPurgeAndAVacuumNoFileHoldsAnyVersionOfTheRow(String predicate) throws IOException {
        assertThat(contentOfDataFiles()).contains("secret-old", "secret-new");

        Cli.run("delete", folder, "--where", predicate, "--purge").succeeded();
        Cli.run("vacuum", folder, "--retain", "0s", "--force").succeeded();

        assertThat(contentOfDataFiles()).doesNotContain("secret");
        assertThat(Tables.readIds(table)).containsExactly(2L, 3L, 4L);
        assertThat(table.history()).noneMatch(entry -> entry.parameters().containsKey("predicate"));
    }

    @Test
    void aDryRunGivesAStepPerFileAndChangesNothing() {
        assertThat(Cli.run("delete", folder, "--where", "id <> 3", "--dry-run")
                        .succeeded()
                        .out())
                .contains("Mark rows in delta-", "matches 1 of its 2 rows", "Remove delta-", "Would delete 3 rows.");
        assertThat(Cli.run("delete", folder, "--where", "id = 9").succeeded().out())
                .contains("No row matches.");
        assertThat(table.snapshot().version()).isEqualTo(2);
    }

    @Test
    void wrongCallsSayWhatIsWrong() {
        Cli.run("delete", folder, "--where", "idd = 1").failed(2, "idd");
        Cli.run("changes", folder, "--from", 7).failed(1, "no version 7", "0 to 2");
        Cli.run("changes", folder, "--from", 2, "--to", 1).failed(2, "before the first");
        Tables.set(table, "delta.appendOnly=true");
        Cli.run("delete", folder, "--where", "id = 1").failed(1, "append-only");
    }

    @Test
    void theFeedCanBeTurnedOnAndReadAsItsErrorsAdvise() throws IOException {
        Tables.set(table, "delta.enableChangeDataFeed=false");
        Pasted.runFrom(
                Cli.run("changes", folder, "--from", 3).failed(1, "was off").err());
        Cli.run("delete", folder, "--where", "id = 2").succeeded();

        Cli.run("changes", folder, "--from", 3).failed(1, "It starts at version 4");
        assertThat(Cli.run("changes", folder, "--from", 4, "--json").json()).hasSize(1);
    }

    private static List<Object> person(long id, String email) {
        return List.of(id, List.of(email));
    }

    private String contentOfDataFiles() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .map(StockReader::read)
                    .toList()
                    .toString();
        }
    }
}
