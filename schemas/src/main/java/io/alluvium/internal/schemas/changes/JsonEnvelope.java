package io.alluvium.internal.schemas.changes;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.json.JsonText;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Where the parts of a Debezium event lie, with or without Kafka Connect's wrapper of a schema and a payload. */
final class JsonEnvelope {
    private final int base;
    private boolean hasSchemaKey;
    private boolean hasPayloadKey;
    private int keys;

    @Nullable
    Range schema;

    @Nullable
    Range payload;

    @Nullable
    Range before;

    @Nullable
    Range after;

    @Nullable
    String operation;

    record Range(int from, int to) {}

    JsonEnvelope(byte[] bytes, int from, int to) throws BadMessageException {
        base = from;
        try (JsonParser parser = JsonText.parser(bytes, from, to)) {
            boolean object = parser.nextToken() == JsonToken.START_OBJECT;
            if (object) {
                readMembers(parser, true);
            }
            if (!object || parser.nextToken() != null) {
                throw new BadMessageException("The message is not one JSON object.");
            }
        } catch (IOException e) {
            throw JsonText.malformed(e);
        }
    }

    boolean isWrapped() {
        return hasSchemaKey && hasPayloadKey && keys == 2;
    }

    private void readMembers(JsonParser parser, boolean outermost) throws IOException {
        while (parser.nextValue() != JsonToken.END_OBJECT) {
            keys += outermost ? 1 : 0;
            String name = parser.currentName();
            if (outermost && name.equals("schema")) {
                hasSchemaKey = true;
                schema = range(parser, false);
            } else if (outermost && name.equals("payload")) {
                hasPayloadKey = true;
                payload = range(parser, true);
            } else if (name.equals("before")) {
                before = range(parser, false);
            } else if (name.equals("after")) {
                after = range(parser, false);
            } else if (name.equals("op") && parser.hasToken(JsonToken.VALUE_STRING)) {
                operation = parser.getText();
            } else {
                parser.skipChildren();
            }
        }
    }

    private @Nullable Range range(JsonParser parser, boolean lookInside) throws IOException {
        if (parser.hasToken(JsonToken.VALUE_NULL)) {
            return null;
        }
        int from = base + (int) parser.currentTokenLocation().getByteOffset();
        if (lookInside && parser.hasToken(JsonToken.START_OBJECT)) {
            readMembers(parser, false);
        } else {
            parser.skipChildren().finishToken();
        }
        return new Range(from, base + (int) parser.currentLocation().getByteOffset());
    }
}
