package io.alluvium.internal.schemas.avro;

import static io.alluvium.internal.schemas.testing.AvroData.bare;
import static io.alluvium.internal.schemas.testing.AvroData.container;
import static io.alluvium.internal.schemas.testing.AvroData.decimal;
import static io.alluvium.internal.schemas.testing.AvroData.logical;
import static io.alluvium.internal.schemas.testing.AvroData.record;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.AVRO;
import static io.alluvium.internal.schemas.testing.Decoding.row;

import com.google.common.primitives.Bytes;
import io.alluvium.internal.schemas.messages.Limits;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.testing.Decoding;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadAvroTest {
    @Test
    void brokenMessagesLeaveTheirNeighboursUntouched() {
        Schema schema = schema(
                IntStream.rangeClosed(1, 10).mapToObj(n -> "f" + n + ":string").toArray(String[]::new));
        Object[] first = Collections.nCopies(10, "aa").toArray();
        Object[] second = Collections.nCopies(10, "b").toArray();
        byte[] good = bare(schema, first);

        Decoding.avro(schema)
                .accept(good)
                .refuse(Arrays.copyOf(good, 8 * 3 + 2), "Field f9: It claims 2 bytes, but 1 are left")
                .refuse(Bytes.concat(good, new byte[3]), "3 bytes are left over")
                .refuse(hex("feffffff0f61"), "Field f1: It claims 2147483647 bytes")
                .refuse(new byte[0], "The message is empty")
                .accept(Message.of(null, null), bare(schema, second))
                .hasRows(row(first), row(second));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            string | 04c328 | not valid UTF-8
            string | 04c080 | not valid UTF-8
            string | 06eda080 | not valid UTF-8
            string | 146161616161616161 61ff | not valid UTF-8
            string | 01 | It claims -1 bytes
            boolean | 02 | A boolean is 0 or 1, not 2
            int | 8080808010 | 2147483648 is too large for an int
            long | ffffffffffffffffff02 | longer than 64 bits
            long | ff | breaks off
            double | 00000000 | breaks off
            ['null','int'] | 04 | It picks alternative 2, but the schema has 2
            {'type':'enum','name':'E','symbols':['A']} | 01 | It picks alternative -1
            {'type':'array','items':'null'} | feffffff0f00 | expands to more values than the limit
            {'type':'array','items':'int'} | ffffffffffffffffff0100 | expands to more values than the limit
            {'type':'array','items':'int'} | 0602 | breaks off
            {'type':'map','values':'int'} | 04 026102 026104 00 | The map has the key "a" twice
            """)
    void bytesThatNoWriterProducesAreRefusedByField(String type, String bytes, String reason) {
        Decoding.avro(schema("x:" + type)).refuse(hex(bytes), "Field x: ", reason);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 9, 10, 18, 19, 20, 38})
    void aDecimalHoldsItsPrecisionAndNotOneMore(int precision) {
        Schema schema = schema("x:" + decimal(precision, 0));
        BigInteger bound = BigInteger.TEN.pow(precision);
        BigInteger most = bound.subtract(BigInteger.ONE);

        Decoding.avro(schema)
                .accept(unscaled(schema, most), unscaled(schema, most.negate()))
                .refuse(unscaled(schema, bound), "Field x: " + bound + " does not fit decimal(" + precision + ",0)")
                .refuse(unscaled(schema, bound.negate()), "does not fit")
                .refuse(unscaled(schema, BigInteger.ONE.shiftLeft(127).negate()), "does not fit")
                .hasRows(row(new BigDecimal(most)), row(new BigDecimal(most.negate())));
    }

    @Test
    void aTimestampDoesNotWrap() {
        Schema schema = schema("at:" + logical("long", "timestamp-millis"));

        Decoding.avro(schema).refuse(bare(schema, Long.MAX_VALUE), "Field at", "outside the range of a timestamp");
    }

    @Test
    void aMessagePastTheSizeLimitIsRefused() {
        Message huge = new Message().setValue(new byte[1], 0, Limits.MESSAGE_BYTES + 1);

        Decoding.avro(schema("x:int")).refuse(huge, "the limit is 64MB");
    }

    @Test
    void aContainerThatExpandsPastTheSizeLimitIsRefused() {
        Schema schema = schema("x:bytes");
        byte[] bomb =
                container(schema, "zstandard", List.of(record(schema, ByteBuffer.allocate(Limits.MESSAGE_BYTES))));

        Decoding.of(AVRO, null).refuse(bomb, "over the limit of 64MB");
    }

    private static byte[] unscaled(Schema schema, BigInteger value) {
        return bare(schema, ByteBuffer.wrap(value.toByteArray()));
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }
}
