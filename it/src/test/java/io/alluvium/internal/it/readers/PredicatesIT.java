package io.alluvium.internal.it.readers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.alluvium.internal.it.harness.Scans;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rows.RowStage;
import io.alluvium.internal.table.rows.Shaping;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PredicatesIT {
    private static final String ROWS = """
            SELECT id, n, big, CAST(f AS FLOAT) f, CAST(d AS DOUBLE) d, CAST(price AS DECIMAL(5, 2)) price,
              CAST(price * 1000000000000000000 AS DECIMAL(30, 4)) wide, s, CAST(n AS STRING) digits, n > 0 ok,
              DATE(t) day, TIMESTAMP(t) ts, CAST(t AS TIMESTAMP_NTZ) local, CAST(s AS BINARY) bytes,
              IF(n = 0, NULL, named_struct('zip.code', s)) home, tags, map('k', n, 'none', NULL) sizes
            FROM VALUES
              (1, 7, 9007199254740993, '0.1', 'NaN', 19.99, 'it\\'s 😀_%', '2024-02-29 10:00:00.000900', array('a', NULL)),
              (2, -3, -1, '-2.5', '-0.0', -0.05, '  Straße ', '1969-12-31 23:59:59.5', array('b')),
              (3, 0, 9007199254740992, '16777216', '2.675', 2.50, '', '2024-01-31', array('b', 'a')),
              (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
            AS t(id, n, big, f, d, price, s, t, tags)""";

    @Test
    void everyPredicateAndItsOppositeChooseTheRowsThatSparkChooses(@TempDir Path table) throws IOException {
        Spark.sql("CREATE TABLE " + Spark.table(table) + " USING delta AS " + ROWS);
        List<String> predicates = Resources.readLines(Resources.getResource("predicates.txt"), UTF_8).stream()
                .flatMap(predicate -> Stream.of("(" + predicate + ")", "NOT (" + predicate + ")"))
                .toList();
        List<List<Object>> expected = Scans.bySparkInFull(table, predicates);

        SoftAssertions softly = new SoftAssertions();
        for (int index = 0; index < predicates.size(); index++) {
            softly.assertThat(Scans.ours(table, predicates.get(index), true))
                    .as("%s", predicates.get(index))
                    .containsExactlyInAnyOrderElementsOf(expected.get(index));
        }
        softly.assertAll();

        // Spark stores a constraint with spaces between all its tokens.
        Spark.sql("ALTER TABLE " + Spark.table(table)
                + " ADD CONSTRAINT c CHECK (id>=-1 AND (home.`zip.code`<>'x' OR home.`zip.code`<=>NULL))");
        TableSnapshot checked = Table.open(TableLocation.of(table)).snapshot();
        assertThat(new RowStage(checked, Shaping.NONE)
                        .apply(Tables.ids(-2, 0), new BitSet())
                        .faults())
                .containsOnlyKeys(0);
    }
}
