package io.alluvium.internal.schemas.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import io.alluvium.internal.schemas.rows.Evolution;
import io.alluvium.internal.schemas.rows.RowSource.Strays;
import io.alluvium.internal.schemas.rows.TimeText;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The fields without a column that have been met in one message, or in a sample, and what their values look like. */
final class NewFields {
    final JsonNumber number = new JsonNumber();
    final TimeText times = new TimeText(false);
    private final Map<ObjectReader, Shape> byObject = new HashMap<>();
    private int columnsLeft;
    private boolean sampling;

    /** Whether there is something that the row would lose without a new column. */
    boolean anyValue;

    /** @param sample whether to note nulls too, so that columns come in the order of the keys */
    void reset(int columns, boolean sample) {
        if (!byObject.isEmpty()) {
            byObject.clear();
        }
        columnsLeft = Limits.COLUMNS - columns;
        sampling = sample;
        anyValue = false;
    }

    void observe(ObjectReader object, String name, JsonParser parser, int depth)
            throws IOException, BadMessageException {
        if (sampling || !parser.hasToken(JsonToken.VALUE_NULL)) {
            byObject.computeIfAbsent(object, unused -> new Shape(this, false))
                    .member(name)
                    .observe(parser, depth);
        }
    }

    List<Field> of(ObjectReader object, Strays strays) {
        Shape shape = byObject.get(object);
        return shape == null ? List.of() : shape.fields(strays);
    }

    void takeColumn() throws BadMessageException {
        if (columnsLeft <= 0) {
            throw new BadMessageException(Evolution.pastTheLimit("It"));
        }
        columnsLeft--;
    }

    static void checkUnicode(String name) throws BadMessageException {
        if (!UTF_8.newEncoder().canEncode(name)) {
            throw new BadMessageException("A key holds half of a surrogate pair, which is not Unicode text.");
        }
    }
}
