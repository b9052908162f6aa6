package io.alluvium.internal.schemas.avro;

import static io.alluvium.internal.columnar.type.PrimitiveType.BOOLEAN;
import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.columnar.type.Infinity;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Conversion;
import io.alluvium.internal.schemas.rows.DecimalColumn;
import io.alluvium.internal.schemas.rows.Excerpt;
import io.alluvium.internal.schemas.rows.Fit;
import io.alluvium.internal.schemas.rows.Form;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Place;
import io.alluvium.internal.schemas.rows.Scalar;
import io.alluvium.internal.schemas.rows.TimeText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.avro.Schema;

/** The plans for values that take one column. */
final class ScalarPlans {
    private ScalarPlans() {}

    static Plan of(Schema writer, Scalar scalar, Place place, GrowingRows batch) {
        Fit fit = new Fit(scalar, place);
        Form column = fit.column(batch);
        String ignored = fit.scalar().ignoredType();
        if (ignored != null) {
            batch.notice(Problem.of(
                    "Field %s has the logical type %s, which is not known for %s. Its values are stored as they come.",
                    place.path(), Excerpt.quoted(ignored), writer.getType().getName()));
        }
        return new Plan(column.type(), column.unit(), vector -> {
            Conversion conversion = fit.conversion(vector, column.unit());
            if (conversion == null) {
                return reader(writer, fit.scalar(), vector);
            }
            ValueReader staging = reader(writer, fit.scalar(), conversion.staged());
            return ValueReader.of(input -> {
                staging.read(input);
                conversion.store();
            });
        });
    }

    /** Reads a value and returns it as text. */
    @FunctionalInterface
    interface TextReader {
        String read(AvroInput input) throws BadMessageException;
    }

    static Plan text(TextReader reader) {
        return new Plan(STRING, vector -> text(vector, reader));
    }

    private static ValueReader reader(Schema schema, Scalar scalar, Vector out) {
        return switch (scalar.meaning()) {
            case PLAIN -> plain(schema, out);
            case DATE -> dates(scalar, (IntVector) out);
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MICROS ->
                timestamps(scalar, (LongVector) out);
            case TIMESTAMP_TEXT -> out.type() == STRING ? plain(schema, out) : timestampText((LongVector) out);
            case DECIMAL -> decimal(fixedSize(schema), scalar.scale(), out);
            case BIG_DECIMAL -> text(out, input -> DecimalColumn.toText(bigDecimal(input)));
            case VARIABLE_SCALE_DECIMAL -> text(out, input -> DecimalColumn.toText(variableScaleDecimal(input)));
            case UUID_BYTES -> text(out, ScalarPlans::uuid);
        };
    }

    private static ValueReader text(Vector out, TextReader reader) {
        return ValueReader.of(
                input -> ((BytesVector) out).append(reader.read(input).getBytes(UTF_8)));
    }

    private static ValueReader plain(Schema schema, Vector out) {
        return switch (schema.getType()) {
            case BOOLEAN -> ValueReader.of(input -> ((IntVector) out).append(input.readBoolean()));
            case INT -> ints(out);
            case LONG -> ScalarReaders.longs((LongVector) out);
            case FLOAT -> floats(out);
            case DOUBLE -> ScalarReaders.doubles((LongVector) out);
            case STRING -> ScalarReaders.strings((BytesVector) out);
            case BYTES, FIXED -> binary(fixedSize(schema), (BytesVector) out);
            case ENUM -> symbols(schema, (BytesVector) out);
            case NULL -> NestedReaders.nulls(out);
            default -> throw new IllegalArgumentException("Not a scalar: " + schema);
        };
    }

    private static ValueReader ints(Vector vector) {
        if (vector instanceof IntVector ints) {
            return ScalarReaders.ints(ints);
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

    private static ValueReader binary(int fixedSize, BytesVector out) {
        return ValueReader.of(input -> {
            int length = fixedSize < 0 ? input.readLength() : fixedSize;
            out.append(input.data(), input.take(length), length);
        });
    }

    private static ValueReader symbols(Schema schema, BytesVector out) {
        byte[][] symbols = schema.getEnumSymbols().stream()
                .map(symbol -> symbol.getBytes(UTF_8))
                .toArray(byte[][]::new);
        return ValueReader.of(input -> out.append(symbols[input.readIndex(symbols.length)]));
    }

    private static ValueReader dates(Scalar scalar, IntVector out) {
        return scalar.connect()
                ? ValueReader.of(input -> out.append(Infinity.resolve(input.readInt())))
                : ScalarReaders.ints(out);
    }

    private static ValueReader timestamps(Scalar scalar, LongVector out) {
        long microsPerUnit = scalar.meaning().microsPerUnit();
        return scalar.connect()
                ? ValueReader.of(input -> out.append(TimeText.toFiniteMicros(input.readLong(), microsPerUnit)))
                : ScalarReaders.timestamps(out, microsPerUnit);
    }

    private static ValueReader timestampText(LongVector out) {
        TimeText times = new TimeText(true);
        return ValueReader.of(input -> {
            char[] text = input.readString().toCharArray();
            out.append(times.toMicros(text, 0, text.length, true));
        });
    }

    private static ValueReader decimal(int fixedSize, int scale, Vector out) {
        if (out.type() != STRING) {
            return ScalarReaders.decimals(new DecimalColumn(out), scale, fixedSize);
        }
        return text(out, input -> {
            int length = fixedSize < 0 ? input.readLength() : fixedSize;
            return DecimalColumn.toText(input.data(), input.take(length), length, scale);
        });
    }

    /** Negative if each value has its own length. */
    private static int fixedSize(Schema schema) {
        return schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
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
