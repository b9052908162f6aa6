package io.alluvium.internal.load;

import static io.alluvium.internal.schemas.testing.AvroData.logical;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static io.alluvium.internal.schemas.testing.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.schemas.testing.AvroData;
import io.alluvium.internal.table.testing.Tables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A value keeps its meaning, and the table its shape, whichever file carries it and whichever comes first. */
class LoadOrderTest {
    private final Loading loading;
    private int tables;

    LoadOrderTest(@TempDir Path folder) {
        loading = new Loading(folder);
    }

    @Test
    void aColumnOfArrowsNullTypeTakesTheTypeAndKeepsThePlaceThatOtherFilesGiveIt() throws IOException {
        StructType typed = table("note:string", "tags:{'type':'array','items':'string'}", "id:long");
        Path strings = loading.parquet("strings.parquet", Rows.of(typed, row("a", row("b"), 2L)));

        assertInEveryOrder(List.of(nulls(), strings), typed, row(null, row(), 1L), row("a", row("b"), 2L));

        loading.of(strings).run();
        loading.of(nulls()).run();
        assertThat(Tables.read(loading.snapshot()))
                .containsExactlyInAnyOrder(row(null, row(), 1L), row("a", row("b"), 2L));
    }

    @Test
    void aColumnThatHasOnlyHadNullsComesWithItsFirstValue() throws IOException {
        loading.of(nulls()).run();
        loading.of(loading.file("a.json", "{'id':2,'note':'a'}")).run();

        assertThat(loading.rows()).containsExactlyInAnyOrder(row(1L, null), row(2L, "a"));
    }

    @Test
    void numbersGetTheTypeThatHoldsThemAll() throws IOException {
        assertInEveryOrder(
                List.of(
                        avro("a", "n:int", 1),
                        avro("b", "n:float", 0.5f),
                        loading.parquet("c", Rows.of(table("n:double"), row(0.1)))),
                table("n:double"),
                row(1.0),
                row(0.5),
                row(0.1));
    }

    @Test
    void aLargeJsonFileDoesNotDecideTheTypeOfThoseAfterIt() throws IOException {
        Path large = loading.file("large.json", ("{'code':1,'padding':'" + "x".repeat(5000) + "'}\n").repeat(1000));

        loading.of(large, loading.file("small.json", "{'code':'12'}")).run();

        assertThat(loading.snapshot().schema()).isEqualTo(table("code:string", "padding:string"));
    }

    @Test
    void timesGetTheFinestUnit() throws IOException {
        String micros = "t:" + logical("long", "time-micros");

        assertInEveryOrder(
                List.of(avro("a", "t:" + logical("int", "time-millis"), 7), avro("b", micros, 1L)),
                table(micros),
                row(7000L),
                row(1L));
    }

    @Test
    void aRenamedFieldStaysInTheColumnOfItsFormerName() throws IOException {
        Schema renamed =
                AvroData.parse("{'type':'record','name':'R','fields':[{'name':'b','type':'long','aliases':['a']}]}");
        Path newer = loading.file("newer", AvroData.container(renamed, "null", List.of(AvroData.record(renamed, 2L))));

        assertInEveryOrder(List.of(avro("older", "a:long", 1L), newer), table("a:long"), row(1L), row(2L));
    }

    @Test
    void theOldDatesOfAnAvroFileInSparksLegacyCalendarStayTheSameDates() throws IOException {
        Schema schema = AvroData.schema("day:" + logical("int", "date"), "at:" + logical("long", "timestamp-micros"));
        int julianFirstDay = -719_164;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.setMeta("org.apache.spark.version", "3.5.0")
                    .setMeta("org.apache.spark.legacyDateTime", "")
                    .create(schema, bytes);
            writer.append(AvroData.record(schema, julianFirstDay, julianFirstDay * 86_400_000_000L));
        }

        loading.of(loading.file("old.avro", bytes.toByteArray())).run();

        assertThat(Tables.read(loading.snapshot()))
                .containsExactly(row(LocalDate.parse("0001-01-01"), Instant.parse("0001-01-01T00:00:00Z")));
    }

    @SafeVarargs
    private void assertInEveryOrder(List<Path> files, StructType schema, List<Object>... rows) {
        for (List<Path> order : Collections2.permutations(files)) {
            Loading fresh = new Loading(loading.folder().resolve("order" + tables++));
            fresh.of(order).run();
            assertThat(fresh.snapshot().schema()).as("%s", order).isEqualTo(schema);
            assertThat(Tables.read(fresh.snapshot())).as("%s", order).containsExactlyInAnyOrder(rows);
        }
    }

    private Path avro(String name, String field, Object value) throws IOException {
        Schema schema = AvroData.schema(field);
        return loading.file(name, AvroData.container(schema, "null", List.of(AvroData.record(schema, value))));
    }

    /** What Arrow writes for a row whose note is null and whose tags are an empty list. */
    private Path nulls() throws IOException {
        MessageType type = MessageTypeParser.parseMessageType("""
                message rows {
                  optional int32 note (UNKNOWN);
                  optional group tags (LIST) { repeated group list { optional int32 element (UNKNOWN); } }
                  optional int64 id;
                }""");
        Path file = loading.folder().resolve("nulls.parquet");
        Files.deleteIfExists(file);
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withType(type)
                .build()) {
            Group row = new SimpleGroup(type).append("id", 1L);
            row.addGroup("tags");
            writer.write(row);
        }
        return file;
    }
}
