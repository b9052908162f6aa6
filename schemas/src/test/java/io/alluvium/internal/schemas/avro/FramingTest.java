package io.alluvium.internal.schemas.avro;

import static io.alluvium.internal.schemas.testing.AvroData.bare;
import static io.alluvium.internal.schemas.testing.AvroData.container;
import static io.alluvium.internal.schemas.testing.AvroData.record;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.AVRO;
import static io.alluvium.internal.schemas.testing.Decoding.JSON;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.schemas.testing.LocalRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramingTest {
    private static final Schema SCHEMA = schema("id:long", "name:string");
    private static final GenericRecord RECORD = record(SCHEMA, 7L, "seven");
    private static final List<Object> ROW = row(7L, "seven");
    private static final byte[] BARE = bare(SCHEMA, 7L, "seven");
    private static final byte[] CONTAINER = container(SCHEMA, "null", List.of(RECORD));

    @AutoClose
    private final LocalRegistry registry = LocalRegistry.start();

    private final LocalRegistry.Entry entry = registry.register("t-value", SCHEMA);

    @Test
    void withASchemaEachFramingGivesTheRowOrNamesTheOption() throws IOException {
        Decoding.avro(SCHEMA)
                .accept(BARE, singleObject(RECORD), CONTAINER, withGuidHeader())
                .refuse(entry.frame(BARE), "Confluent framing", "--registry")
                .refuse(singleObject(record(schema("other:int"), 1)), "single-object", "--schema")
                .refuse("{'id':7}", "looks like JSON", "--format json")
                .hasRows(ROW, ROW, ROW, ROW);
    }

    @Test
    void withARegistryEachFramingGivesTheRowOrNamesTheOption() throws IOException {
        Decoding.of(AVRO.withRegistry(registry.settings()), null)
                .accept(entry.frame(BARE), withGuidHeader(), CONTAINER, entry.frame(BARE))
                .refuse(BARE, "lacks the Confluent framing", "give --schema and no --registry")
                .refuse(singleObject(RECORD), "single-object", "--schema")
                .hasRows(ROW, ROW, ROW, ROW);
    }

    @Test
    void messagesAreReadTogetherOnlyIfAllNameTheSchemaOfTheLast() {
        Schema swapped = schema("other:long", "name:string");
        byte[] framed = entry.frame(BARE);
        Decoding decoding = Decoding.of(AVRO.withRegistry(registry.settings()), null);

        assertThat(together(decoding, framed, framed)).isFalse();
        decoding.accept(framed);
        assertThat(together(
                        decoding, framed, registry.register("t-value", swapped).frame(BARE)))
                .isFalse();
        assertThat(together(decoding, framed, BARE)).isFalse();
        assertThat(together(decoding, framed, null)).isFalse();
        assertThat(together(decoding, framed, framed)).isTrue();
        decoding.hasRows(ROW, ROW, ROW);
    }

    private static boolean together(Decoding decoding, byte[]... values) {
        return decoding.decoder().decodeAll(index -> Message.of(null, values[index]), values.length);
    }

    @Test
    void withNeitherOnlyAContainerCanBeRead() {
        Decoding.of(AVRO, null)
                .accept(CONTAINER)
                .refuse(BARE, "needs --schema or --registry")
                .hasRows(ROW);
    }

    @Test
    void jsonMayHaveTheRegistrysPrefixAndEachFormatPointsToTheOther() {
        byte[] framed = registry.register("j-value", "JSON", "{}", List.of()).frame(Decoding.bytes("{'id':7}"));

        Decoding.of(JSON.withRegistry(registry.settings()), null)
                .accept(framed, "{'id':8}")
                .refuse(entry.frame(BARE), "schema 1 is AVRO", "--format avro")
                .hasRows(row(7L), row(8L));
        Decoding.of(JSON, null).refuse(framed, "--registry").refuse(CONTAINER, "--format avro");
        Decoding.of(AVRO.withRegistry(registry.settings()), null).refuse(framed, "schema 2 is JSON", "--format json");
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "bzip2", "xz", "zstandard"})
    void aContainerInAnyCodecGivesAllItsRowsOrNone(String codec) {
        byte[] whole = container(SCHEMA, codec, List.of(RECORD, RECORD));

        Decoding.of(AVRO, null)
                .refuse(Arrays.copyOf(whole, whole.length - 20), "The Avro container breaks off")
                .accept(whole, container(SCHEMA, codec, List.of()))
                .hasRows(ROW, ROW);
    }

    @Test
    void aContainerWhoseSchemaDoesNotFitIsABadMessage() {
        Schema other = schema("id:boolean");

        Decoding.avro(SCHEMA)
                .refuse(container(other, "null", List.of(record(other, true))), "Field id is boolean", "is long");
    }

    @Test
    void aBareRecordMayStartLikeAnotherFraming() {
        Schema four = schema("a:int", "b:int", "c:int", "d:int", "rest:string");
        String text = "longer than a prefix";

        Decoding.avro(four)
                .accept(bare(four, -40, 49, 53, -1, text), bare(four, -98, 0, 0, 0, text), bare(four, 0, 0, 0, 0, text))
                .hasRows(row(-40, 49, 53, -1, text), row(-98, 0, 0, 0, text), row(0, 0, 0, 0, text));
    }

    private Message withGuidHeader() {
        return Message.of(null, BARE).setHeaders(name -> name.equals("__value_schema_id") ? entry.header() : null);
    }

    private static byte[] singleObject(GenericRecord record) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new BinaryMessageEncoder<GenericRecord>(GenericData.get(), record.getSchema()).encode(record, bytes);
        return bytes.toByteArray();
    }
}
