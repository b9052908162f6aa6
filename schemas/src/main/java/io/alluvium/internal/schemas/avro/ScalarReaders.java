package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.DecimalColumn;
import io.alluvium.internal.schemas.rows.TimeText;

/** The readers of the commonest types, each a class of its own, and so a single call away from the record's loop. */
final class ScalarReaders {
    private ScalarReaders() {}

    static ValueReader ints(IntVector out) {
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(input.readInt());
            }
        };
    }

    static ValueReader longs(LongVector out) {
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(input.readLong());
            }
        };
    }

    static ValueReader doubles(LongVector out) {
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(input.readDoubleBits());
            }
        };
    }

    static ValueReader timestamps(LongVector out, long microsPerUnit) {
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                out.append(TimeText.toMicros(input.readLong(), microsPerUnit));
            }
        };
    }

    static ValueReader strings(BytesVector out) {
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                int length = input.readLength();
                out.append(input.data(), input.takeText(length), length);
            }
        };
    }

    /** @param fixedSize negative if each value has its own length */
    static ValueReader decimals(DecimalColumn out, int scale, int fixedSize) {
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                int length = fixedSize < 0 ? input.readLength() : fixedSize;
                out.append(input.data(), input.take(length), length, scale);
            }
        };
    }
}
