package io.alluvium.internal.sink.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.schemas.messages.BadMessageException;
import java.time.Instant;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.junit.jupiter.api.Test;

class AvroFormatTest {
    private static final String MILLIS = "{'type': 'long', 'logicalType': 'timestamp-millis'}";

    @Test
    void recordsGetTheTypesOfIngest() throws Exception {
        assertThat(stored(MILLIS, 1500L)).isEqualTo(Instant.ofEpochMilli(1500));
        assertThat(stored("['null', 'long']", 7L)).isEqualTo(7L);
        assertThat(stored(MILLIS, Instant.ofEpochMilli(1500))).isEqualTo(Instant.ofEpochMilli(1500));
        assertThat(stored("'int'", 7L)).isEqualTo(7);
        assertThat(stored("{'type': 'array', 'items': 'string'}", List.of("a", new Utf8("ß"))))
                .isEqualTo(List.of("a", "ß"));
    }

    @Test
    void whatAvrosOwnWriterWouldAlterIsRefusedByItsField() {
        String fixed = "{'type': 'fixed', 'name': 'F', 'size': 1}";
        assertRefused("'int'", 1L << 40);
        assertRefused("'long'", 1.5);
        assertRefused("'float'", 0.1);
        assertRefused("'double'", Long.MAX_VALUE);
        assertRefused("'string'", "\ud83d");
        assertRefused("'string'", null);
        assertRefused(MILLIS, Instant.ofEpochSecond(0, 1000));
        assertRefused(fixed, new GenericData.Fixed(parse(fixed), new byte[2]));
    }

    @Test
    void aRecordOfAnotherSchemaIsRefusedRatherThanReadByPosition() {
        GenericRecord other = new GenericData.Record(
                parse("{'type': 'record', 'name': 'R', 'fields': [{'name': 'other', 'type': 'int'}]}"));
        other.put(0, 1);
        assertThatThrownBy(() -> format("'int'").newBatch(StructType.of()).append(other))
                .hasMessageContaining("its schema is another");
    }

    @Test
    void aRenamedFieldStaysInTheColumnOfItsAlias() {
        assertThat(format("'int', 'aliases': ['old']")
                        .newBatch(StructType.of(Field.nullable("old", PrimitiveType.LONG)))
                        .rows()
                        .schema())
                .hasToString("struct<old long>");
    }

    @Test
    void aKeyHasOneHashWhicheverClassItsTextHas() throws Exception {
        AvroFormat<GenericRecord> format = format("'string'");
        var hash = format.hashOf(List.of("AMOUNT"));
        assertThat(hash.getKey(record(format, "Köln")))
                .isEqualTo(hash.getKey(record(format, new Utf8("Köln"))))
                .isNotEqualTo(hash.getKey(record(format, "Bonn")));
    }

    private static void assertRefused(String type, Object value) {
        assertThatThrownBy(() -> stored(type, value))
                .isInstanceOf(BadMessageException.class)
                .hasMessageContaining("amount");
    }

    private static Object stored(String type, Object value) throws BadMessageException {
        AvroFormat<GenericRecord> format = format(type);
        RowFormat.Batch<GenericRecord> batch = format.newBatch(StructType.of());
        batch.append(record(format, value));
        return Rows.toList(batch.rows()).get(0).get(0);
    }

    private static GenericRecord record(AvroFormat<GenericRecord> format, Object value) {
        GenericRecord record = new GenericData.Record(format.avroSchema());
        record.put(0, value);
        return record;
    }

    private static AvroFormat<GenericRecord> format(String type) {
        return new AvroFormat<>(
                parse("{'type': 'record', 'name': 'R', 'fields': [{'name': 'amount', 'type': " + type + "}]}"));
    }

    private static Schema parse(String json) {
        return new Schema.Parser().parse(json.replace('\'', '"'));
    }
}
