package io.alluvium.internal.jobs.decode;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.jobs.decode.Events.tableIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.schemas.changes.KeyFormat;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.testing.OtherEngine;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowMakerTest {
    private static final DecoderSettings JSON = DecoderSettings.of(MessageFormats.JSON);
    private static final Decoding PLAIN = new Decoding(JSON, null, false);
    private static final TableDefinition ID_AND_N =
            TableDefinition.of(StructType.of(Field.nullable("id", LONG), Field.nullable("n", LONG)));
    private static final TableDefinition KEYED = ID_AND_N.withPrimaryKey(new PrimaryKey(List.of("id"), null));

    @TempDir
    Path folder;

    @Test
    void aMessageThatBreaksAConstraintAddsNoColumnAndTypesNone() {
        RowMaker maker =
                new RowMaker(PLAIN, create(ID_AND_N.withSettings(Map.of("delta.constraints.c", "n > 0"))), "t");

        DecodedRows made = maker.make(records("{'id':1,'n':0,'junk':1,'x':1}", "{'id':2,'n':1,'x':'text'}"));

        assertThat(made.rows().schema()).hasToString("struct<id long, n long, x string>");
        assertThat(Values.get(made.rows(), 0)).isEqualTo(List.of(2L, 1L, "text"));
        assertThat(maker.faults()).containsOnlyKeys(0);
        assertThat(made.deadLetters().size()).isEqualTo(1);
    }

    @Test
    void everyMessageIsCountedAsWhatBecameOfIt() {
        Decoding decoding = new Decoding(JSON.withColumns(List.of("id", "n")), "kind = 'a'", false);
        RowMaker maker = new RowMaker(decoding, create(ID_AND_N), "t");

        DecodedRows made = maker.make(
                records("{'id':1,'kind':'a'}{'id':2,'kind':'b'}", null, "{'id':'x','kind':'a'}", "{'id':3}"));

        assertThat(made.tally()).isEqualTo(new Tally(4, 1, 1, 1, 2));
        assertThat(Rows.toList(made.rows())).containsExactly(asList(1L, null));
        assertThat(maker.faults().get(2).toString()).startsWith("Field id: ");
    }

    @Test
    void aMessageWithMorePartitionsThanACommitTakesIsBad() {
        RowMaker maker = new RowMaker(PLAIN, create(ID_AND_N.withPartitioning(Partitioning.parse("n"))), "t");

        DecodedRows made = maker.make(records(rows(20_001, 20_000), rows(20_001, 20_001), rows(2, 2)));

        assertThat(maker.faults()).containsOnlyKeys(1);
        assertThat(maker.faults().get(1).toString()).contains("more than 20000 partitions of n");
        assertThat(made.rows().size()).isEqualTo(20_003);
    }

    @Test
    void aBadMessageAddsNoColumnInASample() {
        String wide = IntStream.range(0, 2001)
                .mapToObj(key -> "'k" + key + "':1")
                .collect(joining(",", "{", ",'id':'oops'}"));
        Stream<String> good = IntStream.range(0, 20).mapToObj(id -> "{'id':" + id + ",'n':1}");
        Sample sample = new Sample(records(
                Stream.of(Stream.of(wide, "{'id':'oops','junk':1,'n':0.5}"), good, Stream.of("{'id':1,'late':true}"))
                        .flatMap(part -> part)
                        .toArray(String[]::new)));

        assertThat(sample.schema(JSON)).hasToString("struct<id long, n long, late boolean>");
        assertThat(new Sample(records("{'junk':1}", "{'id':1}")).schema(JSON.withPrimaryKey(List.of("id"))))
                .hasToString("struct<id long>");
    }

    @Test
    void avroUpsertsThatAreReadTogetherAreJudgedAsThoseThatAreNot() {
        String fields = "{'name':'id','type':['null','long']},{'name':'n','type':'long'}";
        TableSnapshot table = tableIn(folder, KEYED, 1);
        RowMaker maker = avroMaker(table, fields);
        ConsumerRecord<ByteBuffer, ByteBuffer> plain = avro(null, 2, 2, 2);
        ConsumerRecord<ByteBuffer, ByteBuffer> moved = avro(null, 2, 6, 2);
        moved.headers().add("__debezium.oldkey", "{\"id\":9}".getBytes(UTF_8));
        maker.make(List.of(plain));

        assertThat(Rows.toList(maker.make(List.of(plain, plain)).rows()))
                .containsExactly(List.of(1L, 1L), List.of(1L, 1L));
        maker.make(List.of(plain, avro(null, 0, 2)));
        assertThat(maker.faults()).containsOnlyKeys(1);
        DecodedRows made = maker.make(List.of(plain, moved));
        assertThat(Rows.toList(made.rows())).containsExactly(List.of(1L, 1L), asList(9L, null), List.of(3L, 1L));
        assertThat(maker.learnt()).isEmpty();
        maker.make(List.of(plain, avro(Ints.toByteArray(1), 2, 2, 2)));
        assertThat(maker.learnt()).containsOnlyKeys("alluvium.keys.v1:t:number");

        RowMaker flattened = avroMaker(table, fields + ",{'name':'__deleted','type':'boolean'}");
        flattened.make(List.of(avro(null, 2, 2, 2, 0)));
        assertThat(flattened.make(List.of(avro(null, 2, 2, 2, 0), avro(null, 2, 2, 2, 1))).deletes().stream())
                .containsExactly(1);
    }

    @Test
    void aTableRemembersHowEachTopicsKeysAreEncoded() {
        TableSnapshot table = create(KEYED);
        RowMaker first = new RowMaker(PLAIN, table, "t");
        first.make(List.of(record(Ints.toByteArray(1), "{'id':1}")));
        assertThat(first.learnt()).isEqualTo(Map.of("alluvium.keys.v1:t:number", "true"));

        TableSnapshot later = Annotate.NOTES
                .commit(table.table(), attempt -> Notes.of("TEST").property("alluvium.keys.v1:t:number", "true"))
                .snapshot();

        Decoding told = new Decoding(JSON.withKeyFormat(KeyFormat.TEXT), null, false);
        assertThat(deletedBy1234(new RowMaker(PLAIN, later, "t"))).containsExactly(825373492L);
        assertThat(deletedBy1234(new RowMaker(PLAIN, later, "other"))).isEmpty();
        assertThat(deletedBy1234(new RowMaker(told, later, "t"))).containsExactly(1234L);
        assertThat(first.following(later).learnt()).isEmpty();
    }

    @Test
    void aColumnThatAnotherWriterAddsIsAGapToAJobThatLeavesItOut() {
        TableSnapshot table = create(KEYED);
        RowMaker maker = new RowMaker(new Decoding(JSON.withColumns(List.of("id", "n")), null, false), table, "t");
        TableSnapshot later = Alter.columns(snapshot -> StructType.of(Field.nullable("score", LONG)))
                .commit(table.table(), attempt -> Notes.of("TEST"))
                .snapshot();

        assertThat(maker.following(later)
                        .make(records("{'id':1,'n':1,'score':1}"))
                        .staged()
                        .facts()
                        .gaps())
                .containsOnlyKeys(List.of(List.of("score")));
    }

    @Test
    void aRunningJobKeepsItsNamesWhenAnotherEngineRenamesColumns() {
        TableSnapshot table = create(KEYED.withSettings(Map.of("delta.columnMapping.mode", "name")));
        RowMaker maker = new RowMaker(new Decoding(JSON.withColumns(List.of("id", "n")), "n > 0", false), table, "t");
        OtherEngine.rename(table.table(), "id", "key");
        OtherEngine.rename(table.table(), "n", "count");

        RowMaker next = maker.following(table.table().snapshot());
        DecodedRows made = next.make(records("{'id':1,'n':2}"));

        assertThat(made.rows().schema().names()).containsExactly("key", "count");
        assertThat(Rows.toList(made.rows())).containsExactly(List.of(1L, 2L));
        assertThat(made.deletes().isEmpty()).isTrue();
        assertThat(next.notices())
                .hasSize(2)
                .allMatch(notice -> notice.toString().contains("has been renamed"));
        assertThat(next.notices()).isEmpty();
    }

    @Test
    void aFilterMayNameOnlyWhatTheTableOrAGoodMessageHas() {
        TableSnapshot table = create(KEYED);
        var sample = records("{'id':1,'gone':null,'at':{'city':'Rome','zip':null}}", "{'id':'bad','junk':1}");

        for (String right : List.of("n > 0", "gone IS NULL", "at.city <> 'Rome'", "at.zip IS NULL")) {
            new RowMaker(new Decoding(JSON, right, false), table, "t").checkNames(sample);
        }
        Map.of(
                        "m > 0",
                        "m",
                        "at.citty <> 'Rome'",
                        "Did you mean city?",
                        "junk = 1",
                        "Bad messages",
                        "_offset > 0",
                        "_offset")
                .forEach((wrong, words) -> assertThatThrownBy(
                                () -> new RowMaker(new Decoding(JSON, wrong, false), table, "t").checkNames(sample))
                        .hasMessageContainingAll(words, "a sample of 2 messages"));
    }

    @Test
    void aNameInDoubleQuotesIsNotTakenForTextThatIsTheSameInEveryRow() {
        TableSnapshot table = create(KEYED);

        new RowMaker(new Decoding(JSON, "\"7\" = n", false), table, "t").checkNames(List.of());
        for (String wrong : List.of("\"kind\" = 'a' AND n > 0", "\"kind\" IN ('a')", "\"kind\" IS NULL")) {
            assertThatThrownBy(() -> new RowMaker(new Decoding(JSON, wrong, false), table, "t").make(List.of()))
                    .hasMessageContaining("For the column, write `kind`");
        }
    }

    @Test
    void aKeyedTableWithKafkasColumnsNeedsThemFilled() {
        TableSnapshot table = create(new TableDefinition(
                KafkaColumns.addTo(KEYED.schema()), Partitioning.NONE, KEYED.primaryKey(), Map.of()));

        new SuppliedColumns(new Decoding(JSON.withColumns(List.of("n")), null, true), table).checkOptions();
        assertThatThrownBy(() -> RowMaker.forReplay(PLAIN, table, "t")).hasMessageContaining("Give --kafka-columns");
    }

    @Test
    void aFilterThatTheTableRemembersNeedsNoSample() {
        String stored = "{\"where\":\"kind = 'a'\",\"columns\":[\"id\",\"n\"]}";
        Decoding decoding = new Decoding(JSON.withColumns(List.of("id", "n")), "kind = 'a'", false);
        TableSnapshot table = create(KEYED);
        TableSnapshot later = Annotate.NOTES
                .commit(table.table(), attempt -> Notes.of("TEST").property("alluvium.v1:p:fields", stored))
                .snapshot();
        NamedFields names = NamedFields.of(decoding, table);

        assertThat(names.toRemember(new Progress(table, "p"))).isEqualTo(Map.of("alluvium.v1:p:fields", stored));
        assertThat(names.needSample(table)).isTrue();
        assertThat(names.needSample(later)).isFalse();
    }

    private static List<Object> deletedBy1234(RowMaker maker) {
        DecodedRows made = maker.make(List.of(record("1234".getBytes(UTF_8), null)));
        return made.deletes().stream()
                .mapToObj(row -> Values.get(made.rows().child(0), row))
                .toList();
    }

    private TableSnapshot create(TableDefinition definition) {
        return Alter.define(Table.open(TableLocation.of(folder)), definition);
    }

    private static RowMaker avroMaker(TableSnapshot table, String fields) {
        String schema = ("{'type':'record','name':'R','fields':[" + fields + "]}").replace('\'', '"');
        DecoderSettings avro = DecoderSettings.of(MessageFormats.AVRO).withSchema(schema);
        return new RowMaker(new Decoding(avro, null, false), table, "t");
    }

    /** Avro writes a small number, and the branch of a union, as one byte of twice its value. */
    private static ConsumerRecord<ByteBuffer, ByteBuffer> avro(byte[] key, int... bytes) {
        return new ConsumerRecord<>(
                "t",
                0,
                0,
                key == null ? null : ByteBuffer.wrap(key),
                ByteBuffer.wrap(Bytes.toArray(Ints.asList(bytes))));
    }

    private static String rows(int count, int partitions) {
        return IntStream.range(0, count)
                .mapToObj(id -> "{'n':" + id % partitions + "}")
                .collect(joining());
    }

    private static List<ConsumerRecord<ByteBuffer, ByteBuffer>> records(String... values) {
        return Stream.of(values).map(value -> record(null, value)).toList();
    }

    private static ConsumerRecord<ByteBuffer, ByteBuffer> record(byte[] key, String value) {
        return new ConsumerRecord<>(
                "t",
                0,
                0,
                key == null ? null : ByteBuffer.wrap(key),
                value == null ? null : ByteBuffer.wrap(value.replace('\'', '"').getBytes(UTF_8)));
    }
}
