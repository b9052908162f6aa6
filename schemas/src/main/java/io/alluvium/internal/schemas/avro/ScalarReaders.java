package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.DecimalColumn;
import io.alluvium.internal.schemas.rows.TimeText;

/** The readers of the commonest types, each a single call away from the record's loop. */
final class ScalarReaders {
    private ScalarReaders() {}

    static final class Ints extends ValueReader {
        private final IntVector out;

        Ints(IntVector out) {
            this.out = out;
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            out.append(input.readInt());
        }
    }

    static final class Longs extends ValueReader {
        private final LongVector out;

        Longs(LongVector out) {
            this.out = out;
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            out.append(input.readLong());
        }
    }

    static final class Doubles extends ValueReader {
        private final LongVector out;

        Doubles(LongVector out) {
            this.out = out;
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            out.append(input.readDoubleBits());
        }
    }

    static final class Timestamps extends ValueReader {
        private final LongVector out;
        private final long microsPerUnit;

        Timestamps(LongVector out, long microsPerUnit) {
            this.out = out;
            this.microsPerUnit = microsPerUnit;
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            out.append(TimeText.toMicros(input.readLong(), microsPerUnit));
        }
    }

    static final class Strings extends ValueReader {
        private final BytesVector out;

        Strings(BytesVector out) {
            this.out = out;
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            int length = input.readLength();
            out.append(input.data(), input.takeText(length), length);
        }
    }

    static final class Decimals extends ValueReader {
        private final DecimalColumn out;
        private final int scale;
        private final int fixedSize;

        /** @param fixedSize negative if each value has its own length */
        Decimals(DecimalColumn out, int scale, int fixedSize) {
            this.out = out;
            this.scale = scale;
            this.fixedSize = fixedSize;
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            int length = fixedSize < 0 ? input.readLength() : fixedSize;
            out.append(input.data(), input.take(length), length, scale);
        }
    }
}
