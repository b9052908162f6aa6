package io.alluvium.internal.cli.files;

import static io.alluvium.internal.cli.files.Loading.gzip;
import static io.alluvium.internal.schemas.testing.AvroData.logical;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static io.alluvium.internal.schemas.testing.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.schemas.testing.AvroData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test meets an error, and then does what it says. */
class LoadRemediesTest {
    private static final String NOON = "2024-05-17T12:00:00Z";

    private final Loading loading;

    LoadRemediesTest(@TempDir Path folder) {
        loading = new Loading(folder);
    }

    @Test
    void aSchemaTypesTheTextOfAParquetFileOrATableSoThatItCanPartition() throws IOException {
        Path file = loading.parquet("a.parquet", Rows.of(table("n:long", "at:string"), row(1L, NOON), row(2L, null)));
        Path original = loading.folder().resolve("original");
        Cli.run("load", original, file).succeeded();
        Path schema = schema("n:long", "at:" + logical("long", "timestamp-micros"));

        loading.load("--from-table", original, "--partition-by", "day(at)").failed(2, "with --schema");
        loading.load("--from-table", original, "--partition-by", "day(at)", "--schema", schema)
                .succeeded();
        loading.load(file, "--schema", schema).succeeded();
        loading.load(loading.parquet("b.parquet", Rows.of(table("at:string"), row("soon"))), "--schema", schema)
                .failed(1, "b.parquet: Field at: \"soon\" does not fit");

        List<Object> typed = row(1L, Instant.parse(NOON), LocalDate.parse("2024-05-17"));
        assertThat(loading.rows()).containsExactlyInAnyOrder(typed, typed, row(2L, null, null), row(2L, null, null));
    }

    @Test
    void aSchemaGivesColumnsToFilesOfNulls() throws IOException {
        Path file = loading.file("a.json", "{'n':null}");

        loading.load(file).failed(1, "Give --schema");
        loading.load(file, "--schema", schema("n:['null','long']")).succeeded();

        assertThat(loading.rows()).containsExactly(row((Object) null));
    }

    @Test
    void parquetThatIsUnpackedLoads() throws IOException {
        Path file = loading.parquet("a.parquet", Rows.of(table("n:long"), row(1L)));

        loading.load(loading.file("a.parquet.gz", gzip(Files.readAllBytes(file))))
                .failed(1, "inside gzip. Unpack it");
        loading.load(file).succeeded();

        assertThat(loading.rows()).containsExactly(row(1L));
    }

    @Test
    void aWiderPredicateTakesTheRowThatDidNotMatch() throws IOException {
        loading.load(loading.file("a.json", "{'n':1} {'n':2} {'n':3}")).succeeded();
        Path file = loading.file("b.json", "{'n':2} {'n':3}");

        loading.load(file, "--replace-where", "n = 3").failed(1, "Widen the predicate");
        loading.load(file, "--replace-where", "n >= 2").succeeded();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L), row(2L), row(3L));
    }

    @Test
    void filesThatAreNamedInsteadOfTheirFolderStillFillTheTablesColumnsFromTheirPaths() throws IOException {
        loading.file("env=test/in/day=2024-05-17/a.json", "{'n':1}");
        Path in = loading.folder().resolve("env=test/in");
        loading.load(in, "--partition-by", "day").succeeded();
        Path file = loading.file("env=test/in/day=2024-05-18/a.json", "{'n':2}");
        loading.file("env=test/in/README", "Exports");

        loading.load(in).failed(1, "name the other files");
        loading.load(file).succeeded();
        loading.load(file.getParent(), "--replace-where", "day = DATE '2024-05-18'")
                .succeeded();

        assertThat(loading.rows())
                .containsExactlyInAnyOrder(
                        row(1L, LocalDate.parse("2024-05-17")), row(2L, LocalDate.parse("2024-05-18")));
    }

    private Path schema(String... fields) throws IOException {
        return loading.file("s.avsc", AvroData.schema(fields).toString());
    }
}
