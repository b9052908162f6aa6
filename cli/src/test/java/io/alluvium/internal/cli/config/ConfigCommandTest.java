package io.alluvium.internal.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigCommandTest {
    @TempDir
    Path folder;

    private Table table;

    @BeforeEach
    void createTable() {
        table = Tables.create(folder, Tables.IDS);
        Tables.append(table, Tables.ids(0, 10));
    }

    private List<String> valueOf(String key) {
        return Cli.run("config", folder, key, "--json").column("value");
    }

    @Test
    void everySettingIsListedWithItsDefaultAndMeaning() {
        assertThat(Cli.run("config", folder).succeeded().out())
                .containsPattern("rowgroup.max-rows +1048576 +1048576 +The rows of a full rowgroup");
    }

    @Test
    void changesAreOneCommitAndAnEmptyValueRestoresTheDefault() {
        Outcome changed = Cli.run("config", folder, "compression-delay=600s", "vacuum.retention=2d", "--json");
        assertThat(changed.column("previous")).containsExactly("0s", "7d");
        assertThat(table.snapshot().version()).isEqualTo(2);
        assertThat(valueOf("compression-delay")).containsExactly("10min");

        assertThat(Cli.run("config", folder, "compression-delay=10min").out()).contains("already");
        assertThat(table.snapshot().version()).isEqualTo(2);

        Cli.run("config", folder, "compression-delay=").succeeded();
        assertThat(valueOf("compression-delay")).containsExactly("0s");
    }

    @Test
    void theLastColumnIdIsNotPutDownToAnotherEngine() {
        Cli.run("config", folder, "delta.columnMapping.mode=name").succeeded();

        assertThat(Cli.run("config", folder, "delta.columnMapping.maxColumnId", "--json")
                        .column("meaning"))
                .containsExactly("The highest id that a column has been given.");
    }

    @Test
    void oneWrongSettingKeepsAllFromBeingMade() {
        Cli.run("config", folder, "compaction.paused=true", "compresion-delay=1h")
                .failed(2, "Did you mean compression-delay?");
        Cli.run("config", folder, "compression-delay=8d").failed(2, "7d", "'8d'");
        Cli.run("config", folder, "compression-delay", "=", "1h").failed(2, "no spaces around");
        Cli.run("config", folder, "compression-delay", "1h").failed(2, "KEY=VALUE");
        assertThat(table.snapshot().version()).isEqualTo(1);
    }

    @Test
    void aConstraintIsCheckedAgainstTheRowsEvenInADryRun() {
        Cli.run("config", folder, "delta.constraints.small=id <= 7", "--dry-run")
                .failed(1, "2 of its rows");
        assertThat(Cli.run("config", folder, "delta.constraints.small=id <= 9", "--dry-run")
                        .succeeded()
                        .err())
                .contains("raises the table's Delta protocol", "Nothing was changed");
        assertThat(table.snapshot().version()).isEqualTo(1);

        Cli.run("config", folder, "delta.constraints.small=id <= 9").succeeded();
        assertThat(valueOf("delta.constraints.small")).containsExactly("id <= 9");
    }
}
