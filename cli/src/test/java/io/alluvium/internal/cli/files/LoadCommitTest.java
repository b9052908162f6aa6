package io.alluvium.internal.cli.files;

import static io.alluvium.internal.cli.files.Loading.gzip;
import static io.alluvium.internal.cli.files.Loading.ids;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadCommitTest {
    private final Loading loading;

    LoadCommitTest(@TempDir Path folder) {
        loading = new Loading(folder);
    }

    @Test
    void aBadRecordIsNamedAndTheFilesWrittenBeforeItAreGone() throws IOException {
        Path good = loading.file("good.avro", ids("null", 0, 300_000));
        Path bad = loading.file("bad.json", "{'id':1}\n\n{'id':2}\n{'id':'x'}\nthe end");

        loading.load(good, bad, "--set", "rowgroup.max-rows=20000", "--set", "rowgroup.bulk-min-rows=1000")
                .failed(1, "bad.json, record 3 (line 4): Field id: \"x\" does not fit the column, which is long.");

        assertThat(loading.storedFiles()).isEmpty();
    }

    @Test
    void damagedAndForeignFilesAreNamed() throws IOException {
        byte[] avro = ids("snappy", 0, 50_000);
        byte[] flipped = avro.clone();
        flipped[200] ^= 1;
        byte[] packed = gzip("{'id':1}\n".repeat(1000));

        loading.load(loading.file("cut.avro", Arrays.copyOf(avro, avro.length - 100)))
                .failed(1, "cut.avro, record ", "breaks off");
        loading.load(loading.file("flipped.avro", flipped)).failed(1, "flipped.avro, record 1: ", "damaged");
        loading.load(loading.file("cut.gz", Arrays.copyOf(packed, packed.length - 9)))
                .failed(1, "cut.gz cannot be read: it breaks off");
        loading.load(loading.file("cut.json", "[{'id':1},")).failed(1, "cut.json, record 2", "breaks off");
        loading.load(loading.file("broken.json", "{'id' 1}"))
                .failed(1, "broken.json, record 1 (line 1): It is not valid JSON");
        loading.load(loading.file("cut.parquet", "PAR1 and no more")).failed(1, "cut.parquet");
        loading.load(loading.file("a.csv", "id,name\n1,a\n")).failed(1, "a.csv, record 1", "Avro, Parquet or JSON");
        loading.load(loading.file("wide.json", "{\"id\":1}".getBytes(UTF_16BE))).failed(1, "wide.json", "not UTF-8");
        loading.load(loading.file("nulls.json", "{'id':null}")).failed(1, "no value", "--schema");
        loading.load(loading.folder().resolve("absent.avro")).failed(2, "absent.avro does not exist");

        assertThat(loading.storedFiles()).isEmpty();
    }

    @Test
    void aRowThatBreaksAConstraintIsNamed() throws IOException {
        loading.load(loading.file("a.avro", ids("null", 0, 1)), "--set", "delta.constraints.small=id < 40000")
                .succeeded();
        List<Path> before = loading.storedFiles();

        loading.load(loading.file("b.avro", ids("null", 1, 50_000)))
                .failed(1, "b.avro, record 40000: ", "small", "id < 40000");

        assertThat(loading.storedFiles()).isEqualTo(before);
    }

    @Test
    void parquetFieldsThatDifferOnlyInCaseDoNotShareAColumn() throws IOException {
        StructType twins =
                StructType.of(Field.nullable("id", PrimitiveType.LONG), Field.nullable("ID", PrimitiveType.LONG));
        loading.load(loading.file("a.json", "{'id':1}")).succeeded();

        loading.load(loading.parquet("b.parquet", Rows.of(twins, row(2L, 3L))))
                .failed(1, "b.parquet: Two fields are named ID");
    }

    @Test
    void aTablesFolderIsNoInput() throws IOException {
        loading.load(loading.file("a.json", "{'id':1}")).succeeded();

        loading.load(loading.table()).failed(1, "is a Delta table");
    }

    @Test
    void aLoadWithAnIdCommitsOnce() throws IOException {
        Path file = loading.file("a.json", "{'id':1}");

        loading.load(file, "--id", "monday").succeeded();
        Outcome again = loading.load(file, "--id", "monday").succeeded();
        loading.load(file, "--id", "tuesday").succeeded();

        assertThat(again.out()).contains("Nothing was loaded", "monday");
        assertThat(loading.rows()).containsExactly(row(1L), row(1L));
    }

    @Test
    void ofTwoRacingLoadsWithOneIdTheLoserLeavesNothing() throws IOException {
        Path file = loading.file("a.json", "{'id':1}");
        FaultyStorage storage = FaultyStorage.at(loading.table());
        storage.before(
                Call.CREATE_IF_ABSENT,
                ".json",
                1,
                () -> loading.load(file, "--id", "x").succeeded());

        Outcome loser =
                Cli.run("load", storage.location().uri(), file, "--id", "x").succeeded();

        assertThat(loser.out()).contains("Nothing was loaded");
        assertThat(loading.rows()).containsExactly(row(1L));
        assertThat(loading.storedFiles()).hasSize(2);
    }

    @Test
    void aCommitThatIsWrittenButReportsAnErrorKeepsItsFiles() throws IOException {
        FaultyStorage storage = FaultyStorage.at(loading.table());
        storage.failAfter(Call.CREATE_IF_ABSENT, ".json", 1);

        Cli.run("load", storage.location().uri(), loading.file("a.json", "{'id':1}"))
                .succeeded();

        assertThat(loading.rows()).containsExactly(row(1L));
    }

    @Test
    void intoAKeyedTableTheLastRowOfAKeyWins() throws IOException {
        loading.load(
                        loading.file("a.json", "{'id':1,'v':'a'} {'id':2,'v':'b'} {'id':1,'v':'c'}"),
                        "--primary-key",
                        "id")
                .succeeded();
        loading.load(
                        loading.file("b.json", "{'id':2,'v':'d'} {'id':3,'v':'e'}"),
                        loading.file("c.json", "{'id':3,'v':'f'}"))
                .succeeded();

        loading.load(loading.file("d.json", "{'id':4} {'v':'g'}")).failed(1, "d.json, record 2", "id is null");
        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L, "c"), row(2L, "d"), row(3L, "f"));
    }

    @Test
    void withASequenceColumnTheHighestValueWins() throws IOException {
        loading.load(
                        loading.file("a.json", "{'id':1,'at':5} {'id':1,'at':4}"),
                        "--primary-key",
                        "id",
                        "--sequence-by",
                        "at")
                .succeeded();
        loading.load(loading.file("b.json", "{'id':1,'at':3} {'id':2,'at':1}")).succeeded();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L, 5L), row(2L, 1L));
    }

    @Test
    void replaceWhereSwapsTheMatchingRowsInOneCommit() throws IOException {
        loading.load(loading.file("a.json", "{'n':1,'p':'a'} {'n':2,'p':'b'} {'n':3,'p':'b'}"), "--partition-by", "p")
                .succeeded();

        loading.load(loading.file("b.json", "{'n':4,'p':'b'} {'n':5,'p':'c'}"), "--replace-where", "p = 'b'")
                .failed(1, "b.json, record 2", "does not match --replace-where");
        Outcome swapped = loading.load(loading.file("c.json", "{'n':4,'p':'b'}"), "--replace-where", "p = 'b'")
                .succeeded();

        assertThat(swapped.out()).contains("in place of 2 rows", "version 1");
        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L, "a"), row(4L, "b"));
    }

    @Test
    void replaceWhereKeepsTheOtherRowsOfAFile() throws IOException {
        loading.load(loading.file("a.json", "{'n':1} {'n':2} {'n':3}")).succeeded();

        loading.load(loading.file("b.json", "{'n':9}"), "--replace-where", "n >= 2")
                .succeeded();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L), row(9L));
    }
}
