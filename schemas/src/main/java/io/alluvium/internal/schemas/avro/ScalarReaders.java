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
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.DecimalColumn;
import io.alluvium.internal.schemas.rows.Scalar;
import io.alluvium.internal.schemas.rows.TimeText;
import io.alluvium.internal.schemas.rows.Utf8Check;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.avro.Schema;

/**
 * The readers of values that take one column. Those of the commonest types are each a class of its own, and so a single
 * call away from the record's loop.
 */
final class ScalarReaders {
    private ScalarReaders() {}

    /** Reads a value and returns it as text. */
    @FunctionalInterface
    interface TextReader {
        String read(AvroInput input) throws BadMessageException;
    }

    static ValueReader of(Schema schema, Scalar scalar, Vector out) {
        return switch (scalar.meaning()) {
            case PLAIN -> plain(schema, out);
            case DATE ->
                scalar.connect()
                        ? ValueReader.of(input -> ((IntVector) out).append(Infinity.resolve(input.readInt())))
                        : ints(out);
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MICROS ->
                timestamps(scalar, (LongVector) out);
            case TIMESTAMP_TEXT -> out.type() == STRING ? plain(schema, out) : timestampText((LongVector) out);
            case DECIMAL -> decimals(fixedSize(schema), scalar.scale(), out);
            case BIG_DECIMAL -> text(out, input -> DecimalColumn.toText(bigDecimal(input)));
            case VARIABLE_SCALE_DECIMAL -> text(out, input -> DecimalColumn.toText(variableScaleDecimal(input)));
            case UUID_BYTES -> text(out, ScalarReaders::uuid);
        };
    }

    static ValueReader text(Vector out, TextReader reader) {
        return ValueReader.of(
                input -> ((BytesVector) out).append(reader.read(input).getBytes(UTF_8)));
    }

    private static ValueReader plain(Schema schema, Vector out) {
        return switch (schema.getType()) {
            case BOOLEAN -> booleans((IntVector) out);
            case INT -> ints(out);
            case LONG -> longs((LongVector) out);
            case FLOAT -> floats(out);
            case DOUBLE -> doubles((LongVector) out);
            case STRING -> strings((BytesVector) out);
            case BYTES, FIXED -> binary(fixedSize(schema), (BytesVector) out);
            case ENUM -> symbols(schema, (BytesVector) out);
            case NULL -> NestedReaders.nulls(out);
            case RECORD, ARRAY, MAP, UNION -> throw new IllegalArgumentException("Not a scalar: " + schema);
        };
    }

    private static ValueReader booleans(IntVector out) {
        return new ColumnReader(out) {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(input.readBoolean());
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                long[] values = inputs.readFixed(1);
                AvroInputs.require(fitBits(values, inputs.count(), 0, 1));
                out.append(values, 0, inputs.count());
            }
        };
    }

    private static ValueReader ints(Vector vector) {
        if (vector instanceof LongVector wide) {
            return vector.type() == DOUBLE
                    ? ValueReader.of(input -> wide.append(Double.doubleToRawLongBits(input.readInt())))
                    : ValueReader.of(input -> wide.append(input.readInt()));
        }
        IntVector out = (IntVector) vector;
        return new ColumnReader(out) {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(input.readInt());
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                long[] values = inputs.readLongs();
                AvroInputs.require(fitBits(values, inputs.count(), Integer.MIN_VALUE, Integer.SIZE));
                out.append(values, 0, inputs.count());
            }
        };
    }

    private static ValueReader longs(LongVector out) {
        return new ColumnReader(out) {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(input.readLong());
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                out.append(inputs.readLongs(), 0, inputs.count());
            }
        };
    }

    private static ValueReader doubles(LongVector out) {
        return new ColumnReader(out) {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(input.readDoubleBits());
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                out.append(inputs.readFixed(Double.BYTES), 0, inputs.count());
            }
        };
    }

    private static ValueReader floats(Vector vector) {
        if (vector instanceof IntVector bits) {
            return new ColumnReader(bits) {
                @Override
                public void read(AvroInput input) throws BadMessageException {
                    bits.append(input.readFloatBits());
                }

                @Override
                void readEach(AvroInputs inputs) throws BadMessageException {
                    bits.append(inputs.readFixed(Float.BYTES), 0, inputs.count());
                }
            };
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

    private static ValueReader timestampText(LongVector out) {
        TimeText times = new TimeText(false);
        return ValueReader.of(input -> {
            char[] text = input.readString().toCharArray();
            out.append(times.toMicros(text, 0, text.length, true));
        });
    }

    private static ValueReader timestamps(Scalar scalar, LongVector out) {
        long microsPerUnit = scalar.meaning().microsPerUnit();
        if (scalar.connect()) {
            return ValueReader.of(input -> out.append(TimeText.toFiniteMicros(input.readLong(), microsPerUnit)));
        }
        return new ColumnReader(out) {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(TimeText.toMicros(input.readLong(), microsPerUnit));
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                long[] values = inputs.readLongs();
                for (int index = 0; index < inputs.count(); index++) {
                    values[index] = TimeText.toMicros(values[index], microsPerUnit);
                }
                out.append(values, 0, inputs.count());
            }
        };
    }

    static ValueReader strings(BytesVector out) {
        return new ColumnReader(out) {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                int length = input.readLength();
                out.append(input.data(), input.takeText(length), length);
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                int first = out.size();
                out.append(inputs.data(), inputs.starts(), inputs.readSpans(), inputs.count());
                AvroInputs.require(Utf8Check.areValid(out, first));
            }
        };
    }

    private static ValueReader decimals(int fixedSize, int scale, Vector vector) {
        if (vector.type() == STRING) {
            return text(vector, input -> {
                int length = fixedSize < 0 ? input.readLength() : fixedSize;
                return DecimalColumn.toText(input.data(), input.take(length), length, scale);
            });
        }
        DecimalColumn out = new DecimalColumn(vector);
        if (fixedSize >= 0 || vector instanceof BytesVector) {
            return ValueReader.of(input -> {
                int length = fixedSize < 0 ? input.readLength() : fixedSize;
                out.append(input.data(), input.take(length), length, scale);
            });
        }
        return new ColumnReader(vector) {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                int length = input.readLength();
                out.append(input.data(), input.take(length), length, scale);
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                out.append(inputs.data(), inputs.starts(), inputs.readSpans(), inputs.count(), scale);
            }
        };
    }

    /** Whether each value exceeds the least one allowed by no more than so many bits hold. */
    private static boolean fitBits(long[] values, int count, long least, int bits) {
        long seen = 0;
        for (int index = 0; index < count; index++) {
            seen |= values[index] - least;
        }
        return seen >>> bits == 0;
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
