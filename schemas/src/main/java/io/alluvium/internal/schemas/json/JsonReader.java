package io.alluvium.internal.schemas.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Excerpt;
import io.alluvium.internal.schemas.rows.RowSource.Strays;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one JSON value into the vector that it is bound to. */
abstract class JsonReader {
    final Vector vector;

    JsonReader(Vector vector) {
        this.vector = vector;
    }

    /** The parser stands at the value's first token, and is left at its last. */
    final void read(JsonParser parser, JsonToken token) throws IOException, BadMessageException {
        if (token == JsonToken.VALUE_NULL) {
            vector.appendNull();
        } else {
            readValue(parser, token);
        }
    }

    abstract void readValue(JsonParser parser, JsonToken token) throws IOException, BadMessageException;

    /** A type that holds just the fields which this reader has met and has no column for, or null if there are none. */
    @Nullable
    DataType additions(Strays strays) {
        return null;
    }

    final BadMessageException mismatch(JsonParser parser) throws IOException {
        return new BadMessageException(describe(parser) + " does not fit the column, which is "
                + Excerpt.of(vector.type().toString()) + ".");
    }

    final void expect(boolean fits, JsonParser parser) throws IOException, BadMessageException {
        if (!fits) {
            throw mismatch(parser);
        }
    }

    static String describe(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT, FIELD_NAME, END_OBJECT -> "An object";
            case START_ARRAY -> "An array";
            case VALUE_STRING -> Excerpt.quoted(parser.getText());
            default -> Excerpt.of(parser.getText());
        };
    }
}
