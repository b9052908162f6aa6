package io.alluvium.internal.schemas.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.FieldType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** A decoder under test. A message is a {@link Message}, bytes, or JSON with single quotes for double ones. */
public record Decoding(MessageDecoder decoder) {
    public static final DecoderSettings AVRO = DecoderSettings.of(MessageFormats.AVRO);
    public static final DecoderSettings JSON = DecoderSettings.of(MessageFormats.JSON);

    public static Decoding of(DecoderSettings settings, StructType table) {
        return new Decoding(new MessageDecoder(settings, table));
    }

    public static Decoding avro(Schema schema) {
        return of(AVRO.withSchema(schema.toString()), null);
    }

    /** The schema of a table made from these Avro fields. */
    public static StructType table(String... fields) {
        return MessageDecoder.declaredSchema(
                AVRO.withSchema(AvroData.schema(fields).toString()));
    }

    public static List<Object> row(Object... values) {
        return Arrays.asList(values);
    }

    public static byte[] bytes(Object content) {
        return content instanceof String json ? json.replace('\'', '"').getBytes(UTF_8) : (byte[]) content;
    }

    public static Message keyed(Object key, Object value) {
        return Message.of(bytes(key), bytes(value));
    }

    /** The value lies in the middle of its array, as it does in a fetched batch. */
    public static Message message(Object content) {
        if (content instanceof Message message) {
            return message;
        }
        byte[] value = bytes(content);
        byte[] padded = new byte[value.length + 20];
        Arrays.fill(padded, (byte) 0x81);
        System.arraycopy(value, 0, padded, 7, value.length);
        return new Message().setValue(padded, 7, value.length);
    }

    public Decoding accept(Object... messages) {
        for (Object content : messages) {
            try {
                decoder.decode(message(content));
            } catch (BadMessageException e) {
                throw new AssertionError("A good message is refused: " + e.getMessage(), e);
            }
            assertWhole(decoder.rows());
        }
        return this;
    }

    /** Checks that the message is bad for the reason given, and that it leaves no trace. */
    public Decoding refuse(Object content, String... words) {
        List<List<Object>> rows = rows();
        String schema = schema();
        Object deletes = decoder.deletes().clone();
        assertThat(catchThrowableOfType(BadMessageException.class, () -> decoder.decode(message(content))))
                .hasMessageContainingAll(words);
        assertWhole(decoder.rows());
        assertThat(rows()).isEqualTo(rows);
        assertThat(schema()).isEqualTo(schema);
        assertThat(decoder.deletes()).isEqualTo(deletes);
        return this;
    }

    public Decoding hasRows(List<?>... expected) {
        assertThat(rows()).isEqualTo(List.of(expected));
        return this;
    }

    public Decoding hasColumns(String expected) {
        assertThat(schema()).isEqualTo("struct<" + expected + ">");
        return this;
    }

    /** Each row as text, after a plus for an upsert or a minus for a delete. */
    public Decoding hasChanges(String... expected) {
        List<List<Object>> rows = rows();
        assertThat(IntStream.range(0, rows.size())
                        .mapToObj(row -> (decoder.deletes().get(row) ? "-" : "+") + rows.get(row)))
                .containsExactly(expected);
        return this;
    }

    public List<List<Object>> rows() {
        return Rows.toList(decoder.rows());
    }

    public String schema() {
        return decoder.rows().schema().toString();
    }

    /** No vector holds more or less than its rows, or anything for a null. */
    public static void assertWhole(Vector vector) {
        if (vector instanceof StructVector struct) {
            for (Vector child : struct.children()) {
                assertThat(child.size()).isEqualTo(struct.size());
                assertWhole(child);
            }
        } else if (vector instanceof ListVector list) {
            assertThat(list.elements().size()).isEqualTo(list.offsets()[list.size()]);
            assertWhole(list.elements());
        }
        assertThat(vector.nulls().stream().allMatch(row -> isBlank(vector, row)))
                .isTrue();
        assertThat(vector.nulls().length()).isLessThanOrEqualTo(vector.size());
    }

    private static boolean isBlank(Vector vector, int row) {
        if (vector instanceof BytesVector bytes) {
            return bytes.get(row).length == 0;
        }
        return vector instanceof IntVector ints
                ? ints.get(row) == 0
                : !(vector instanceof LongVector longs) || longs.get(row) == 0;
    }

    /** With entries such as {@code ts=epoch_millis}, of the few SQL types that tests use. */
    public static DecoderSettings typed(DecoderSettings settings, String... entries) {
        return settings.withTypes(Arrays.stream(entries)
                .map(entry -> FieldType.parse(entry, Decoding::sqlType))
                .toList());
    }

    /** Each as its row, its path and its JSON, with single quotes for double ones. */
    public Decoding hasMismatches(String... expected) {
        assertThat(decoder.mismatches())
                .map(found -> found.row() + " " + String.join(".", found.path()) + " "
                        + found.json().replace('"', '\''))
                .containsExactly(expected);
        return this;
    }

    private static DataType sqlType(String name) {
        return Stream.<DataType>concat(
                        Arrays.stream(PrimitiveType.values()),
                        Stream.of(
                                new DecimalType(9, 2),
                                new ArrayType(PrimitiveType.LONG, true),
                                new MapType(PrimitiveType.STRING, PrimitiveType.STRING, true),
                                StructType.of(Field.nullable("a", PrimitiveType.DOUBLE))))
                .filter(type -> type.toString().replace(", ", ",").equals(name))
                .findFirst()
                .orElseThrow(() -> new UsageException("There is no such type."));
    }
}
