package io.alluvium.internal.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.it.harness.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The other tests trust these two readers, so they are checked against each other on a table that Spark wrote. */
class HarnessIT {
    @Test
    void bothReadersSeeTheSameRows(@TempDir Path table) {
        Spark.sql("CREATE TABLE " + Spark.table(table) + """
                 USING delta PARTITIONED BY (day) TBLPROPERTIES (delta.enableDeletionVectors = true) AS
                SELECT id, DATE'2024-02-29' day, TIMESTAMP'2024-02-29 10:00:00.000900' at, 1.50 price,
                  named_struct('tags', array('a', null), 'sizes', map('k', id)) nested
                FROM range(0, 3, 1, 1)""");
        Spark.sql("DELETE FROM " + Spark.table(table) + " WHERE id = 1");

        assertThat(Tables.sorted(table, "id")).containsExactly(0, 2);
        assertThat(Tables.rows(table))
                .<List<Object>>map(row -> new ArrayList<>(row.values()))
                .containsExactlyInAnyOrderElementsOf(Spark.sql("SELECT * FROM " + Spark.table(table)));
    }
}
