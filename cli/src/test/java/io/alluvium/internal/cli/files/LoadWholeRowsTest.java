package io.alluvium.internal.cli.files;

import static io.alluvium.internal.schemas.testing.Decoding.row;
import static io.alluvium.internal.schemas.testing.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.schemas.testing.AvroData;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadWholeRowsTest {
    private static final Schema PART = AvroData.schema("id:long", "email:string");

    private final Loading loading;

    LoadWholeRowsTest(@TempDir Path folder) {
        loading = new Loading(folder);
    }

    @BeforeEach
    void storeOneRow() throws IOException {
        loading.load(loading.file("first.json", "{'id':1,'email':'a','city':'Rome'}"), "--primary-key", "id")
                .succeeded();
    }

    @Test
    void aFileOfAnyFormatThatLacksAStoredColumnIsRefusedByItsName() throws IOException {
        Path whole = loading.file("whole.json", "{'id':2,'email':'b','city':'Oslo'}");
        List<Path> before = loading.storedFiles();

        loading.load(whole, avro()).failed(1, "part.avro lacks the column city");
        loading.load(loading.parquet("part.parquet", Rows.of(table("id:long", "email:string"), row(1L, "b"))))
                .failed(1, "part.parquet lacks the column city");
        loading.load(whole, loading.file("part.json", "{'id':1,'email':'b'} {'id':3}"))
                .failed(1, "No record of", "part.json has the column city");
        loading.load(whole, "--columns", "id,email").failed(1, "--columns leaves out the column city");
        loading.load(avro(), "--columns", "id,email,city").failed(1, "lacks the column city");
        Path other = loading.folder().resolve("other");
        Cli.run("load", other, avro()).succeeded();
        loading.load("--from-table", other).failed(1, "other lacks the column city");

        assertThat(loading.storedFiles()).isEqualTo(before);
    }

    @Test
    void theOptionThatTheRefusalNamesErasesTheColumn() throws IOException {
        loading.load(avro()).failed(1, "give: --allow-missing city");

        loading.load(avro(), "--allow-missing", "city").succeeded();

        assertThat(loading.rows()).containsExactly(row(1L, "b", null));
    }

    @Test
    void oneRecordWithTheColumnIsEnoughEvenIfItIsNullAndLast() throws IOException {
        String others = "{'id':2,'email':'b'}\n".repeat(30_000);

        loading.load(loading.file("sparse.json", others + "{'id':1,'CITY':null}"), loading.file("empty.json", ""))
                .succeeded();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L, null, null), row(2L, "b", null));
    }

    @Test
    void aColumnMayComeFromAFolderOrUnderAnAlias() throws IOException {
        loading.file("in/city=Oslo/a.json", "{'id':1,'mail':'b'}");
        Path schema = loading.file(
                "s.avsc",
                "{'type':'record','name':'R','fields':[{'name':'email','type':'string','aliases':['mail']}]}");

        loading.load(loading.folder().resolve("in"), "--schema", schema).succeeded();

        assertThat(loading.rows()).containsExactly(row(1L, "b", "Oslo"));
    }

    @Test
    void aStructsFieldCountsAsAColumnUnlessTheStructIsNull() throws IOException {
        String start = "{'id':1,'email':'a','city':'Rome','home':";
        loading.load(loading.file("a.json", start + "{'street':'x','zip':1}}")).succeeded();

        loading.load(loading.file("b.json", start + "null} " + start + "{'street':'y'}}"))
                .failed(1, "has the column home.zip");
        loading.load(loading.file("c.json", start + "null}")).succeeded();

        assertThat(loading.rows()).containsExactly(row(1L, "a", "Rome", null));
    }

    @Test
    void aColumnThatIsAddedWhileTheLoadRunsIsNotErasedEither() throws IOException {
        Path wider = loading.file("wider.json", "{'id':1,'email':'a','city':'Rome','age':7}");
        FaultyStorage storage = FaultyStorage.at(loading.table());
        storage.before(
                Call.CREATE_IF_ABSENT, ".json", 1, () -> loading.load(wider).succeeded());

        Cli.run("load", storage.location().uri(), loading.folder().resolve("first.json"))
                .failed(1, "the column age");

        assertThat(loading.rows()).containsExactly(row(1L, "a", "Rome", 7L));
    }

    private Path avro() throws IOException {
        return loading.file("part.avro", AvroData.container(PART, "null", List.of(AvroData.record(PART, 1L, "b"))));
    }
}
