package io.alluvium.internal.schemas.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.common.annotations.VisibleForTesting;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import io.alluvium.internal.schemas.messages.Quote;
import io.alluvium.internal.schemas.rows.Utf8Check;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Opens JSON for parsing, within the limits, and words what goes wrong there. */
public final class JsonText {
    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            // Python writes NaN and Infinity.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Limits.TEXT_DEPTH)
                    .maxStringLength(Limits.MESSAGE_BYTES)
                    .maxNumberLength(JsonNumber.MAX_LENGTH)
                    .build())
            .build();

    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");

    private JsonText() {}

    /** The parser counts its byte offsets from {@code from}. */
    public static JsonParser parser(byte[] bytes, int from, int to) throws IOException, BadMessageException {
        // Jackson would let overlong and surrogate encodings through.
        if (!Utf8Check.isValid(bytes, from, to - from)) {
            throw new BadMessageException("It is not JSON, as it is not UTF-8 text.");
        }
        return parserOfUtf8(bytes, from, to);
    }

    static JsonParser parserOfUtf8(byte[] bytes, int from, int to) throws IOException {
        return FACTORY.createParser(bytes, from, to - from);
    }

    static JsonParser parser(String json) throws IOException {
        return FACTORY.createParser(json);
    }

    /** The same JSON, with escapes for the halves of surrogate pairs that UTF-8 cannot hold. */
    static String escapeSurrogates(String json) {
        return LONE_SURROGATE
                .matcher(json)
                .replaceAll(half -> "\\\\u" + Integer.toHexString(half.group().charAt(0)));
    }

    /** Where the text starts, after any byte order mark. */
    public static int start(byte[] bytes, int from, int to) {
        int end = from + BYTE_ORDER_MARK.length;
        return end <= to && Arrays.equals(bytes, from, end, BYTE_ORDER_MARK, 0, BYTE_ORDER_MARK.length) ? end : from;
    }

    /** The JSON of an object's member, which is {@code null} if there is none. */
    public static String member(String object, String name) throws BadMessageException {
        try (JsonParser parser = parser(object)) {
            parser.nextToken();
            while (parser.nextValue() != JsonToken.END_OBJECT) {
                if (parser.currentName().equals(name)) {
                    return compact(parser);
                }
                parser.skipChildren();
            }
            return "null";
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    /** Parses the text, and keeps nothing. */
    public static void check(byte[] bytes, int from, int to) throws BadMessageException {
        if (isUsualObject(bytes, from, to)) {
            return;
        }
        try (JsonParser parser = parser(bytes, from, to)) {
            while (parser.nextToken() != null) {
                parser.skipChildren();
            }
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    @VisibleForTesting
    static boolean isUsualObject(byte[] bytes, int from, int to) {
        JsonCursor in = new JsonCursor();
        in.open(bytes, from, to, false);
        try {
            JsonCursor.require(in.peek() == '{');
            in.skipValue();
            return in.isAtEnd();
        } catch (JsonCursor.Declined e) {
            return false;
        }
    }

    public static BadMessageException malformed(IOException failure) {
        if (failure instanceof JsonEOFException) {
            return new BadMessageException("The JSON breaks off.");
        }
        String cause = failure instanceof JsonProcessingException parsing
                ? parsing.getOriginalMessage()
                : String.valueOf(failure.getMessage());
        String withoutAdviceToProgrammers = cause.replaceAll(
                ", from `[^`]*`| \\((for|start marker|not recognized|consider)[^`]*`[^`]*`.*|: enable `.*", "");
        String kind =
                failure instanceof StreamConstraintsException ? "The JSON is past a limit: " : "It is not valid JSON: ";
        return BadMessageException.quoting("%s%s.", kind, Quote.reason(withoutAdviceToProgrammers));
    }

    /** The value at which the parser stands, without white space, and with its numbers as they are spelt. */
    static String compact(JsonParser parser) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = FACTORY.createGenerator(text)) {
            if (parser.hasToken(JsonToken.FIELD_NAME) || parser.hasToken(JsonToken.END_OBJECT)) {
                // The caller has looked into the object.
                out.writeStartObject();
            }
            for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
                if (token.isNumeric()) {
                    out.writeNumber(parser.getText());
                } else {
                    out.copyCurrentEvent(parser);
                }
                if (out.getOutputContext().inRoot()) {
                    break;
                }
            }
        }
        return text.toString();
    }
}
