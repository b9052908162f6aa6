package io.alluvium.internal.it.table;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Delta features that Spark and we must understand alike. */
class SparkTablesIT {
    @TempDir
    Path folder;

    @Test
    void sparkReadsAWidenedColumnFromOurCheckpointAlone() throws IOException {
        StructType narrow = StructType.of(nullable("id", INTEGER));
        Table table = Tables.create(folder, narrow, "delta.enableTypeWidening=true", "delta.checkpointInterval=2");
        Tables.append(table, Rows.of(narrow, List.of(1)));
        Tables.append(table, Tables.ids(1L << 40, (1L << 40) + 1));
        Files.delete(folder.resolve(DeltaLog.commitPath(0)));
        Files.delete(folder.resolve(DeltaLog.commitPath(1)));

        assertThat(Spark.column("select id from " + Spark.table(folder))).containsExactlyInAnyOrder(1L, 1L << 40);
    }

    @Test
    void weBuildOnSparksDeletionVectorsCheckpointAndChangeFeed() {
        String table = Spark.table(folder);
        Spark.sql(
                "create table " + table + " using delta tblproperties (delta.enableDeletionVectors = true,"
                        + " delta.enableChangeDataFeed = true, delta.checkpointInterval = 1) as select id from range(0, 6, 1, 1)");
        Spark.sql("delete from " + table + " where id = 1");

        assertThat(Cli.run("delete", folder, "--where", "id < 3").succeeded().out())
                .contains("Deleted 2 rows");

        assertThat(Spark.column("select id from " + table + " order by id")).containsExactly(3L, 4L, 5L);
        assertThat(Cli.run("changes", folder, "--from=1", "--json").column("id"))
                .containsExactly("1", "0", "2");
    }
}
