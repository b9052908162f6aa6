package io.alluvium.internal.it.readers;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.S3;
import io.alluvium.internal.it.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryIT {
    @TempDir
    Path folder;

    @Test
    void aTableThatSparkWroteAndChangedReadsAlikeOnDiskAndOnS3() throws IOException {
        Path local = folder.resolve("table");
        String table = Spark.table(local);
        Spark.sql("create table " + table
                + " using delta partitioned by (p) tblproperties (delta.enableDeletionVectors = true)"
                + " as select id, if(id < 2, 'a b/*', null) p, timestamp'2026-03-01 10:00:00.0009' at,"
                + " if(id = 3, double('NaN'), id) x, array(named_struct('n', 1.50)) items from range(0, 4, 1, 1)");
        Spark.sql("delete from " + table + " where id = 0");
        Spark.sql("alter table " + table + " add columns (items.element.note string)");
        String remote = S3.bucket() + "/table";
        try (Stream<Path> paths = Files.walk(local)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                S3.put(remote + "/" + local.relativize(file), Files.readAllBytes(file));
            }
        }

        String sql = "FROM t WHERE t.at > '2026-03-01 10:00:00.0005' AND (x > 1000 OR id < 2) ORDER BY id";
        String items = "\"[{\"\"n\"\":1.50,\"\"note\"\":null}]\"";
        for (String location : List.of(local.toString(), remote)) {
            assertThat(query(location, sql, "--csv"))
                    .containsExactly(
                            "id,p,at,x,items",
                            "1,a b/*,2026-03-01T10:00:00.000900Z,1.0," + items,
                            "3,,2026-03-01T10:00:00.000900Z,NaN," + items);
        }
    }

    @Test
    void sparkAndQueryFindRowsThroughTheBloomFiltersOfATableOnS3() throws IOException {
        String table = S3.bucket() + "/table";
        Path file = Files.write(
                folder.resolve("rows.json"),
                IntStream.range(0, 4000)
                        .mapToObj(row -> "{\"id\":\"k" + row * 7919 % 4000 + "\",\"n\":" + row + "}")
                        .toList());
        Cli.run("load", table, file, "--set=bloom-columns=id", "--set=rowgroup.max-rows=500", S3.flags())
                .succeeded();
        String where = " where id = 'k3919'";

        assertThat(query(table, "select n from t" + where, "--csv")).containsExactly("n", "1");
        assertThat(query(table, "select n from t" + where, "--explain"))
                .anyMatch(line -> line.matches("rowgroups_read +1"));
        assertThat(Spark.column("select n from " + Spark.table(S3.download(table)) + where))
                .containsExactly(1L);
    }

    private List<String> query(String table, String sql, String option) {
        return Cli.run("query", table, sql, option, "--cache-dir", folder.resolve("cache"), S3.flags())
                .succeeded()
                .out()
                .lines()
                .toList();
    }
}
