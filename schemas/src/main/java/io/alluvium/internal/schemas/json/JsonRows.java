package io.alluvium.internal.schemas.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.Evolution;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.schemas.rows.RowSource.Strays;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads JSON objects as rows. Text with a new field is read twice: to find the field's type, and into its column. */
public final class JsonRows {
    private final Declaration writer;
    private final Projection projection;
    private final GrowingRows batch;
    private final NewFields newFields = new NewFields();
    private final Binder binder;
    private @Nullable ObjectReader root;
    private int width;

    /** @param connect whether Kafka Connect wrote the JSON */
    public JsonRows(Declaration writer, Projection projection, GrowingRows batch, boolean connect) {
        this.writer = writer;
        this.projection = projection;
        this.batch = batch;
        binder = new Binder(batch, newFields, connect);
    }

    /** Appends a row for each object: one, several in a row, or an array of them. */
    public void read(byte[] bytes, int from, int to) throws BadMessageException {
        int before = batch.rows().size();
        readOnce(bytes, from, to);
        if (newFields.anyValue) {
            StructType additions = additions(Strays.KEPT);
            batch.rows().truncate(before);
            try {
                batch.admit(additions);
            } catch (AlluviumException e) {
                throw new BadMessageException(e.problem());
            }
            readOnce(bytes, from, to);
        }
        if (batch.rows().schema().size() == 0 && batch.rows().size() > before) {
            throw new BadMessageException("The object has no value, and there is no column yet to hold its nulls.");
        }
    }

    /** Starts to look at texts without keeping their rows. */
    public void beginSample() {
        bind();
        newFields.reset(width, true);
    }

    public void observe(byte[] bytes, int from, int to) throws BadMessageException {
        batch.begin(to - from);
        try {
            parse(bind(), bytes, from, to);
        } finally {
            batch.rollBack();
        }
    }

    /** Adds those of the sample's columns that the table may gain. A message that needs another is refused later. */
    public void endSample(Strays strays) {
        if (batch.evolution().enabled()) {
            batch.admit(batch.evolution().withoutReserved(additions(strays)));
        }
    }

    private void readOnce(byte[] bytes, int from, int to) throws BadMessageException {
        ObjectReader reader;
        try {
            reader = bind();
        } catch (AlluviumException e) {
            if (binder.connect()) {
                // Nobody has vouched for a schema that comes inside a message.
                throw new BadMessageException(e.problem());
            }
            throw e;
        }
        newFields.reset(width, false);
        parse(reader, bytes, from, to);
    }

    private StructType additions(Strays strays) {
        return bind().additions(strays) instanceof StructType added ? added : StructType.of();
    }

    private ObjectReader bind() {
        if (root == null || root.vector != batch.rows()) {
            writer.addColumns(batch, projection);
            root = new ObjectReader(batch.rows(), writer, projection, binder, batch.root());
            width = Evolution.width(batch.rows().schema());
        }
        return root;
    }

    private void parse(ObjectReader reader, byte[] bytes, int from, int to) throws BadMessageException {
        try (JsonParser parser = JsonText.parser(bytes, from, to)) {
            JsonToken token = parser.nextToken();
            if (token == null) {
                throw new BadMessageException("The message is empty.");
            }
            for (; token != null; token = parser.nextToken()) {
                if (token != JsonToken.START_ARRAY) {
                    readRow(reader, parser);
                    continue;
                }
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    readRow(reader, parser);
                }
            }
        } catch (IOException e) {
            throw JsonText.malformed(e);
        }
    }

    private void readRow(ObjectReader reader, JsonParser parser) throws IOException, BadMessageException {
        if (!parser.hasToken(JsonToken.START_OBJECT)) {
            throw new BadMessageException(JsonReader.describe(parser) + " cannot be a row, which takes a JSON object.");
        }
        batch.spend(1, width);
        reader.readValue(parser, JsonToken.START_OBJECT);
    }
}
