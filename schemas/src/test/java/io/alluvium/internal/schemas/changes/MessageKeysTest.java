package io.alluvium.internal.schemas.changes;

import static io.alluvium.internal.schemas.testing.AvroData.bare;
import static io.alluvium.internal.schemas.testing.AvroData.encode;
import static io.alluvium.internal.schemas.testing.AvroData.parse;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.JSON;
import static io.alluvium.internal.schemas.testing.Decoding.keyed;
import static io.alluvium.internal.schemas.testing.Decoding.table;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.KeyFormat;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.schemas.testing.LocalRegistry;
import java.util.Collections;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

class MessageKeysTest {
    private static final DecoderSettings BY_ID = JSON.withPrimaryKey(List.of("id"));

    @Test
    void aTombstoneDeletesItsKeyAndIsNoRowWithoutAPrimaryKey() {
        Object[] messages = {keyed("k1", "{'id':'k1','n':1}"), keyed("k1", null)};

        Decoding.of(BY_ID, null)
                .accept(messages)
                .refuse(keyed("k2", ""), "The message is empty")
                .hasChanges("+[k1, 1]", "-[k1, null]");
        Decoding.of(JSON, null).accept(messages).hasChanges("+[k1, 1]");
    }

    @Test
    void aNumberKeyMayComeInAnyUsualFormat() {
        Schema record = schema("id:int", "tenant:string");
        Schema number = parse("'long'");
        try (LocalRegistry registry = LocalRegistry.start()) {
            byte[] recordHeader = registry.register("h-key", record).header();
            List<Object> keys = List.of(
                    "42",
                    "'42'",
                    "{'ID': 42, 'other': 1}",
                    "{'schema':{'type':'int64'},'payload':42}",
                    "{'schema':{'type':'struct','fields':[{'type':'int32','field':'id'}]},'payload':{'id':42}}",
                    Ints.toByteArray(42),
                    Longs.toByteArray(42),
                    registry.register("r-key", record).frame(bare(record, 42, "t")),
                    registry.register("n-key", number).frame(encode(number, 42L)),
                    registry.register("j-key", "JSON", "{}", List.of()).frame(Decoding.bytes("{'id':42}")));

            Decoding.of(BY_ID.withRegistry(registry.settings()), table("id:long"))
                    .accept(keys.stream().map(key -> keyed(key, null)).toArray())
                    .accept(keyed(bare(record, 42, "t"), null)
                            .setHeaders(name -> name.equals("__key_schema_id") ? recordHeader : null))
                    .hasChanges(Collections.nCopies(keys.size() + 1, "-[42]").toArray(String[]::new));
        }
    }

    @Test
    void keysThatAreSeenNotToBeTheRowsKeyDeleteNothing() {
        byte[] readsAsTwo = encode(parse("'long'"), 25L);

        Decoding.of(BY_ID, table("id:long"))
                .accept(keyed("junk", "{'id':1}"), keyed("1", null), keyed(readsAsTwo, "{'id':25}"))
                .refuse(keyed(readsAsTwo, null), "would delete the wrong row")
                .accept(keyed("{'id':25}", null))
                .hasChanges("+[1]", "-[1]", "+[25]", "-[25]");
    }

    @Test
    void aKeyThatMayBeBareAvroIsRefusedUntilARowOrTheUserSaysWhichItIs() {
        Schema row = schema("id:long", "n:int");
        DecoderSettings avro = avroByKey(row, "id");
        byte[] twoOrTwentyFive = encode(parse("'long'"), 25L);
        byte[] fourBytes = encode(parse("'long'"), 5_000_000L);

        Decoding.of(avro, null)
                .refuse(keyed(twoOrTwentyFive, null), "--key-format plain or --key-format avro")
                .refuse(keyed(fourBytes, null), "--key-format plain or --key-format avro")
                .accept(keyed("42", null), keyed("7", bare(row, 7L, 1)), keyed(twoOrTwentyFive, null))
                .hasChanges("-[42, null]", "+[7, 1]", "-[2, null]");
        Decoding.of(avro.withKeyFormat(KeyFormat.PLAIN), null)
                .accept(keyed(twoOrTwentyFive, null))
                .hasChanges("-[2, null]");
        Decoding.of(avro.withKeyFormat(KeyFormat.AVRO), null)
                .accept(keyed(twoOrTwentyFive, null), keyed(fourBytes, null))
                .refuse(keyed("42", null), "The message's key cannot be read")
                .hasChanges("-[25, null]", "-[5000000, null]");
    }

    @Test
    void aBareAvroStringIsNotTakenForTextWithOneMoreLetter() {
        String id = "0f8fad5b-d9cb-469f-a165-70867728950e";
        DecoderSettings avro = avroByKey(schema("id:string"), "id");
        byte[] key = encode(parse("'string'"), id);

        Decoding.of(avro, null)
                .refuse(keyed(key, null), "--key-format")
                .accept(keyed(id, null))
                .hasChanges("-[" + id + "]");
        Decoding.of(avro.withKeyFormat(KeyFormat.AVRO), null)
                .accept(keyed(key, null))
                .hasChanges("-[" + id + "]");
    }

    @Test
    void bareAvroKeysOfSeveralColumnsAreReadInThePrimaryKeysOrder() {
        Schema row = schema("a:long", "b:long");
        byte[] key = bare(schema("b:long", "a:long"), 2L, 1L);

        Decoding.of(avroByKey(row, "b", "a").withKeyFormat(KeyFormat.AVRO), null)
                .accept(keyed(key, bare(row, 1L, 2L)), keyed(key, null))
                .hasChanges("+[1, 2]", "-[1, 2]");
        Decoding.of(avroByKey(row, "a", "b").withKeyFormat(KeyFormat.AVRO), null)
                .accept(keyed(key, bare(row, 1L, 2L)))
                .refuse(keyed(key, null), "would delete the wrong row");
        assertThatThrownBy(() -> Decoding.of(BY_ID.withKeyFormat(KeyFormat.AVRO), null))
                .hasMessageContaining("--key-format avro needs a --schema that has every column of the primary key");
    }

    @Test
    void aTextKeyIsTakenAsItStands() {
        Decoding.of(BY_ID, table("id:string"))
                .accept(keyed("007", null), keyed("a\\b é", null), keyed("'quoted'", null), keyed("null", null))
                .hasChanges("-[007]", "-[a\\b é]", "-[quoted]", "-[null]");
    }

    @Test
    void aKeyThatCannotBeReadIsABadMessage() {
        Decoding.of(BY_ID, table("id:long"))
                .refuse(keyed(null, null), "Field id: It is part of the primary key")
                .refuse(keyed("{'other':1}", null), "Field id: It is part of the primary key")
                .refuse(keyed("abcd", null), "The message's key cannot be read", "It is text")
                .refuse(keyed(LocalRegistry.frame(1, new byte[1]), null), "Avro keys need --registry");
        Decoding.of(JSON.withPrimaryKey(List.of("a", "b")), table("a:long", "b:long"))
                .refuse(keyed("1", null), "the primary key has several columns")
                .accept(keyed("{'b':2,'a':1}", null))
                .hasChanges("-[1, 2]");
    }

    @Test
    void theMessagesKeySuppliesTheKeyColumnsThatItsValueLacks() {
        Decoding.of(BY_ID, null)
                .accept(keyed("{'id':1}", "{'n':5}"), keyed("9", "{'id':2,'n':6}"), keyed("3", "{'id':null,'n':7}"))
                .refuse("{'n':8}", "Field id: It is part of the primary key")
                .hasChanges("+[5, 1]", "+[6, 2]", "+[7, 3]");
    }

    @Test
    void aKeyColumnThatTheCallerFillsIsLeftToIt() {
        Decoding.of(JSON.withPrimaryKey(List.of("_key")).withReservedColumns(List.of("_key")), null)
                .accept(keyed("k", "{'n':1}"), keyed("k", null))
                .hasChanges("+[1]", "-[null]");
    }

    private static DecoderSettings avroByKey(Schema row, String... key) {
        return DecoderSettings.of(MessageFormat.AVRO)
                .withAvroSchema(row.toString())
                .withPrimaryKey(List.of(key));
    }
}
