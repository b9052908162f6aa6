package io.alluvium.internal.schemas.avro;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static io.alluvium.internal.columnar.type.PrimitiveType.BOOLEAN;
import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP_NTZ;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.rows.DecimalColumn;
import io.alluvium.internal.schemas.rows.TimeText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.Function;
import org.apache.avro.Schema;

/** The plans for values that take one column. */
final class ScalarPlans {
    private ScalarPlans() {}

    static Plan of(Schema schema, String path) {
        Meaning meaning = Meaning.of(schema);
        return switch (meaning) {
            case PLAIN -> plain(schema);
            case DATE -> new Plan(DATE, vector -> new ScalarReaders.Ints((IntVector) vector));
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS -> timestamp(TIMESTAMP, meaning);
            case LOCAL_TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MICROS -> timestamp(TIMESTAMP_NTZ, meaning);
            case TIMESTAMP_TEXT -> timestampText();
            case DECIMAL -> decimal(schema, path);
            case BIG_DECIMAL -> text(input -> DecimalColumn.toText(bigDecimal(input)));
            case VARIABLE_SCALE_DECIMAL -> text(input -> DecimalColumn.toText(variableScaleDecimal(input)));
            case UUID_BYTES -> text(ScalarPlans::uuid);
        };
    }

    /** Reads a value and returns it as text. */
    @FunctionalInterface
    interface TextReader {
        String read(AvroInput input) throws BadMessageException;
    }

    static Plan text(TextReader reader) {
        return bytes(STRING, out -> input -> out.append(reader.read(input).getBytes(UTF_8)));
    }

    private static Plan plain(Schema schema) {
        return switch (schema.getType()) {
            case NULL -> new Plan(STRING, vector -> ValueReader.of(input -> vector.appendNull()));
            case BOOLEAN ->
                new Plan(BOOLEAN, vector -> ValueReader.of(input -> ((IntVector) vector).append(input.readBoolean())));
            case INT -> new Plan(INTEGER, ScalarPlans::ints);
            case LONG -> new Plan(LONG, vector -> new ScalarReaders.Longs((LongVector) vector));
            case FLOAT -> new Plan(FLOAT, ScalarPlans::floats);
            case DOUBLE -> new Plan(DOUBLE, vector -> new ScalarReaders.Doubles((LongVector) vector));
            case STRING -> new Plan(STRING, vector -> new ScalarReaders.Strings((BytesVector) vector));
            case BYTES, FIXED -> binary(schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1);
            case ENUM -> symbols(schema);
            default -> throw new IllegalArgumentException("Not a scalar: " + schema);
        };
    }

    private static ValueReader ints(Vector vector) {
        if (vector instanceof IntVector ints) {
            return new ScalarReaders.Ints(ints);
        }
        LongVector wide = (LongVector) vector;
        return vector.type() == DOUBLE
                ? ValueReader.of(input -> wide.append(Double.doubleToRawLongBits(input.readInt())))
                : ValueReader.of(input -> wide.append(input.readInt()));
    }

    private static ValueReader floats(Vector vector) {
        if (vector instanceof IntVector bits) {
            return ValueReader.of(input -> bits.append(input.readFloatBits()));
        }
        LongVector wide = (LongVector) vector;
        return ValueReader.of(
                input -> wide.append(Double.doubleToRawLongBits(Float.intBitsToFloat(input.readFloatBits()))));
    }

    private static Plan binary(int fixedSize) {
        return bytes(BINARY, out -> input -> {
            int length = fixedSize < 0 ? input.readLength() : fixedSize;
            out.append(input.data(), input.take(length), length);
        });
    }

    private static Plan symbols(Schema schema) {
        byte[][] symbols = schema.getEnumSymbols().stream()
                .map(symbol -> symbol.getBytes(UTF_8))
                .toArray(byte[][]::new);
        return bytes(STRING, out -> input -> out.append(symbols[input.readIndex(symbols.length)]));
    }

    private static Plan bytes(DataType type, Function<BytesVector, ValueReader.Body> body) {
        return new Plan(type, vector -> ValueReader.of(body.apply((BytesVector) vector)));
    }

    private static Plan timestamp(DataType type, Meaning meaning) {
        return new Plan(type, vector -> new ScalarReaders.Timestamps((LongVector) vector, meaning.microsPerUnit()));
    }

    private static Plan timestampText() {
        TimeText times = new TimeText();
        return new Plan(
                TIMESTAMP,
                vector -> ValueReader.of(input -> {
                    char[] text = input.readString().toCharArray();
                    ((LongVector) vector).append(times.toMicros(text, 0, text.length, true));
                }));
    }

    private static Plan decimal(Schema schema, String path) {
        int scale = Meaning.scale(schema);
        int precision = Meaning.precision(schema, DecimalType.MAX_PRECISION);
        if (Meaning.isConnectDecimal(schema)) {
            // Connect's converter says 64 digits when it does not know. Each value is checked anyway.
            precision = Math.min(precision, DecimalType.MAX_PRECISION);
        }
        if (precision < 1 || precision > DecimalType.MAX_PRECISION || scale < 0 || scale > precision) {
            throw new AlluviumException("Field " + path + " is decimal(" + precision + "," + scale + "), but a Delta"
                    + " decimal has at most 38 digits, with the point among them. Leave it out with --columns.");
        }
        int fixedSize = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
        return new Plan(
                new DecimalType(precision, scale),
                vector -> new ScalarReaders.Decimals(new DecimalColumn(vector), scale, fixedSize));
    }

    private static BigDecimal bigDecimal(AvroInput input) throws BadMessageException {
        int outerLength = input.readLength();
        int end = input.position() + outerLength;
        int length = input.readLength();
        BigDecimal number = DecimalColumn.toNumber(input.data(), input.take(length), length, input.readInt());
        if (input.position() != end) {
            throw new BadMessageException("The bytes are not a big-decimal.");
        }
        return number;
    }

    private static BigDecimal variableScaleDecimal(AvroInput input) throws BadMessageException {
        int scale = input.readInt();
        int length = input.readLength();
        return DecimalColumn.toNumber(input.data(), input.take(length), length, scale);
    }

    private static String uuid(AvroInput input) throws BadMessageException {
        ByteBuffer bytes = ByteBuffer.wrap(input.data(), input.take(16), 16);
        return new UUID(bytes.getLong(), bytes.getLong()).toString();
    }
}
