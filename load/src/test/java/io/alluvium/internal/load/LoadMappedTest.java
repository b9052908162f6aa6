package io.alluvium.internal.load;

import static io.alluvium.internal.schemas.testing.Decoding.row;
import static io.alluvium.internal.schemas.testing.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.OtherEngine;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads from and into tables whose columns have ids, and which another engine has changed. */
class LoadMappedTest {
    private static final String MODE = "delta.columnMapping.mode=";

    private final Loading loading;

    LoadMappedTest(@TempDir Path folder) {
        loading = new Loading(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void everyKindOfFileFillsColumnsByTheirPresentNames(String mode) throws IOException {
        loading.of(loading.file("a.json", "{'n':1,'p':'a'}"))
                .set(MODE + mode)
                .partitionBy("p")
                .run();
        OtherEngine.rename(loading.snapshot().table(), "n", "id");
        OtherEngine.rename(loading.snapshot().table(), "p", "q");

        loading.of(
                        loading.file("b.json", "{'id':2,'q':'b'}"),
                        loading.file("c.avro", Loading.ids("null", 3, 4)),
                        loading.parquet("d.parquet", Rows.of(table("id:long", "q:string", "n:long"), row(4L, "d", 7L))))
                .run();

        assertThat(loading.rows())
                .containsExactlyInAnyOrder(
                        row(1L, "a", null), row(2L, "b", null), row(3L, null, null), row(4L, "d", 7L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void aCopyHasThePresentColumnsKeyAndModeWithoutWhatWasDropped(String mode) throws IOException {
        Path original = changedOriginal(mode);
        Loading plain = new Loading(loading.folder().resolve("plain"));

        loading.copyOf(original).run();
        plain.copyOf(original).set(MODE).run();

        for (Loading copy : List.of(loading, plain)) {
            assertThat(copy.snapshot().schema()).hasToString("struct<key long, home struct<town string>, v long>");
            assertThat(copy.snapshot().primaryKey().columns()).containsExactly("key");
            assertThat(Tables.read(copy.snapshot())).containsExactly(row(1L, row("Rome"), null));
        }
        assertThat(loading.snapshot().properties()).containsEntry("delta.columnMapping.mode", mode);
        assertThat(plain.snapshot().schema().hasIds()).isFalse();
    }

    @Test
    void theIdsOfOneTableMeanNothingInAnother() throws IOException {
        loading.of(loading.file("b.json", "{'v':5,'key':2}")).set(MODE + "id").run();
        Path schema = loading.file("s.avsc", "{'type':'record','name':'R','fields':[{'name':'v','type':'long'}]}");

        loading.copyOf(changedOriginal("id")).schema(schema).run();

        assertThat(Tables.read(loading.snapshot()))
                .containsExactlyInAnyOrder(row(5L, 2L, null), row(null, 1L, row("Rome")));
    }

    @Test
    void replaceWhereDoesNotSeeTheValuesOfADroppedColumnOfItsName() throws IOException {
        loading.of(loading.file("a.json", "{'id':1,'v':1}")).run();
        Tables.set(loading.snapshot().table(), MODE + "name");
        OtherEngine.drop(loading.snapshot().table(), "v");

        loading.of(loading.file("b.json", "{'id':2,'v':1}"))
                .replaceWhere("v = 1")
                .run();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L, null), row(2L, 1L));
    }

    /** Its key and a field are renamed, and its column v is dropped and added again. */
    private Path changedOriginal(String mode) throws IOException {
        Loading original = new Loading(loading.folder().resolve("original"));
        original.of(loading.file("a.json", "{'id':1,'v':9,'home':{'city':'Rome'}}"))
                .key("id")
                .set(MODE + mode)
                .run();
        Table table = original.snapshot().table();
        OtherEngine.rename(table, "id", "key");
        OtherEngine.rename(table, "home.city", "town");
        OtherEngine.drop(table, "v");
        OtherEngine.add(table, "v", "long");
        return original.table();
    }
}
