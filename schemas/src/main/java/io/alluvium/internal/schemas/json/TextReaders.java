package io.alluvium.internal.schemas.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.alluvium.internal.columnar.type.Infinity;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Meaning;
import io.alluvium.internal.schemas.rows.TimeText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetEncoder;
import java.util.Base64;

/** The readers of values that JSON spells as strings. */
final class TextReaders {
    private TextReaders() {}

    static byte[] base64(JsonParser parser) throws IOException, BadMessageException {
        try {
            return Base64.getDecoder().decode(parser.getText());
        } catch (IllegalArgumentException e) {
            throw new BadMessageException(JsonReader.describe(parser) + " is not Base64.");
        }
    }

    /** Takes any value: one that is not a string is kept as its JSON text. */
    static final class Strings extends JsonReader {
        private final BytesVector out;
        private final CharsetEncoder encoder = UTF_8.newEncoder();
        private final byte[] ascii = new byte[512];

        Strings(BytesVector out) {
            super(out);
            this.out = out;
        }

        @Override
        void readValue(JsonParser parser, JsonToken token) throws IOException, BadMessageException {
            if (token.isStructStart()) {
                char[] text = JsonText.compact(parser).toCharArray();
                append(text, 0, text.length);
            } else {
                append(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
            }
        }

        void append(char[] text, int from, int length) throws BadMessageException {
            if (length <= ascii.length) {
                int seen = 0;
                for (int index = 0; index < length; index++) {
                    seen |= text[from + index];
                    ascii[index] = (byte) text[from + index];
                }
                if (seen < 0x80) {
                    out.append(ascii, 0, length);
                    return;
                }
            }
            try {
                ByteBuffer bytes = encoder.encode(CharBuffer.wrap(text, from, length));
                out.append(bytes.array(), bytes.arrayOffset(), bytes.limit());
            } catch (CharacterCodingException e) {
                throw new BadMessageException("The string holds half of a surrogate pair, which is not Unicode text.");
            }
        }
    }

    static final class Binaries extends JsonReader {
        Binaries(BytesVector out) {
            super(out);
        }

        @Override
        void readValue(JsonParser parser, JsonToken token) throws IOException, BadMessageException {
            if (token != JsonToken.VALUE_STRING) {
                throw mismatch(parser);
            }
            ((BytesVector) vector).append(base64(parser));
        }
    }

    static final class Dates extends JsonReader {
        private final TimeText times = new TimeText();
        private final NumberReaders.WholeNumbers days;
        private final boolean numbersAreDays;

        Dates(Vector vector, boolean numbersAreDays) {
            super(vector);
            days = new NumberReaders.WholeNumbers(vector);
            this.numbersAreDays = numbersAreDays;
        }

        @Override
        void readValue(JsonParser parser, JsonToken token) throws IOException, BadMessageException {
            if (token == JsonToken.VALUE_STRING) {
                ((IntVector) vector)
                        .append(times.toDays(
                                parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength()));
            } else if (numbersAreDays) {
                long day = days.toLong(parser, token);
                if (day != (int) day) {
                    throw mismatch(parser);
                }
                ((IntVector) vector).append(Infinity.resolve((int) day));
            } else {
                throw mismatch(parser);
            }
        }
    }

    static final class Timestamps extends JsonReader {
        private final TimeText times;
        private final NumberReaders.WholeNumbers counts;
        /** Zero if no unit is declared. */
        private final long microsPerUnit;

        Timestamps(Vector vector, Meaning meaning) {
            super(vector);
            times = new TimeText(meaning == Meaning.TIMESTAMP_TEXT);
            counts = new NumberReaders.WholeNumbers(vector);
            microsPerUnit = meaning.microsPerUnit();
        }

        @Override
        void readValue(JsonParser parser, JsonToken token) throws IOException, BadMessageException {
            LongVector out = (LongVector) vector;
            if (token == JsonToken.VALUE_STRING) {
                boolean zoned = vector.type() == PrimitiveType.TIMESTAMP;
                out.append(times.toMicros(
                        parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength(), zoned));
            } else if (token.isNumeric() && microsPerUnit == 0) {
                throw new BadMessageException(describe(parser) + " is a time in an unknown unit.")
                        .remedy("Declare the field as timestamp-millis or timestamp-micros with %s.", Option.SCHEMA);
            } else {
                out.append(TimeText.toFiniteMicros(counts.toLong(parser, token), microsPerUnit));
            }
        }
    }
}
