package io.alluvium.internal.schemas.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.KeyFormat;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.json.JsonRows;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import io.alluvium.internal.schemas.registry.SchemaId;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.schemas.rows.Utf8Check;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Appends the key of a message as a row whose other columns are null. A key need not have the format of the value: it
 * may be Avro, a JSON object or, for a primary key of one column, text or a big-endian number.
 */
final class MessageKeys {
    private final GrowingRows batch;
    private final Projection columns;
    private final @Nullable RegistryClient registry;
    private final AvroMessages avro;
    private final @Nullable BareKeys bare;
    private final JsonRows json;
    private final ConnectSchemas<JsonRows> embedded;

    MessageKeys(Projection columns, @Nullable Schema declared, DecoderSettings settings, GrowingRows batch) {
        RegistrySettings registry = settings.registry();
        this.batch = batch;
        this.columns = columns;
        this.registry = registry == null ? null : RegistryClient.of(registry);
        avro = new AvroMessages(null, registry, batch, key -> new AvroRows(asRecord(key), null, columns, batch));
        json = new JsonRows(declared, columns, batch, settings.format().holdsChanges());
        embedded = new ConnectSchemas<>(key -> new JsonRows(asRecord(key), columns, batch, true));
        bare = settings.keyFormat() == KeyFormat.AVRO ? BareKeys.of(declared, columns, batch) : null;
        if (settings.keyFormat() == KeyFormat.AVRO && bare == null) {
            throw new UsageException(
                    "--key-format avro needs a --schema that has every column of the primary key, which" + " is "
                            + String.join(", ", columns.names()) + ".");
        }
    }

    void append(Message.Part key) throws BadMessageException {
        int before = batch.rows().size();
        try {
            read(key);
        } catch (BadMessageException e) {
            throw new BadMessageException("The message's key cannot be read. " + e.getMessage());
        }
        if (batch.rows().size() != before + 1) {
            throw new BadMessageException("The message's key is not one record.");
        }
    }

    boolean mayBeRegistered(Message.Part key) {
        return registry != null
                && (key.schemaHeader() != null || SchemaId.parse(key.bytes(), key.offset(), key.end()) != null);
    }

    private void read(Message.Part key) throws BadMessageException {
        if (bare != null) {
            bare.append(key);
            return;
        }
        byte[] header = key.schemaHeader();
        SchemaId id = header == null
                ? SchemaId.parse(key.bytes(), key.offset(), key.end())
                : SchemaId.parse(header, 0, header.length);
        if (registry == null || id == null) {
            readUnframed(key.bytes(), key.offset(), key.end());
            return;
        }
        int before = batch.rows().size();
        try {
            if (registry.fetch(id).type().equals("JSON")) {
                readUnframed(key.bytes(), key.offset() + (header == null ? id.length() : 0), key.end());
            } else {
                avro.read(key);
            }
        } catch (BadMessageException notRegistered) {
            // A small long starts with a zero byte too.
            if (header != null || key.length() != Long.BYTES || !isWholeNumber(soleType())) {
                throw notRegistered;
            }
            batch.rows().truncate(before);
            readUnframed(key.bytes(), key.offset(), key.end());
        }
    }

    private void readUnframed(byte[] bytes, int from, int to) throws BadMessageException {
        DataType type = soleType();
        String text = Utf8Check.isValid(bytes, from, to - from) ? new String(bytes, from, to - from, UTF_8) : "\0";
        boolean printable = CharMatcher.javaIsoControl().matchesNoneOf(text.strip());
        if (text.strip().startsWith("{") && text.strip().endsWith("}")) {
            readObject(bytes, from, to);
        } else if (type == PrimitiveType.BINARY) {
            readScalar(json, quote(Base64.getEncoder().encodeToString(Arrays.copyOfRange(bytes, from, to))));
        } else if (isWholeNumber(type) && !text.matches("\"?-?\\d+\"?") && (to - from == 4 || to - from == 8)) {
            if (printable) {
                throw new BadMessageException("It is text, but the column is " + type + ".");
            }
            readScalar(json, new BigInteger(bytes, from, to - from).toString());
        } else if (printable && !text.startsWith("Struct{")) {
            boolean spelt = (text.length() > 1 && text.startsWith("\"") && text.endsWith("\""))
                    || (type != PrimitiveType.STRING && text.matches("-?\\d+|true|false"));
            readScalar(json, spelt ? text : quote(text));
        } else {
            throw new BadMessageException(
                    "It is neither JSON, text nor a number. Avro keys need --registry, or --key-format avro if they are bare.");
        }
    }

    private void readObject(byte[] bytes, int from, int to) throws BadMessageException {
        JsonEnvelope envelope = new JsonEnvelope(bytes, from, to);
        JsonEnvelope.Range payload = envelope.payload;
        if (!envelope.isWrapped() || payload == null) {
            json.read(bytes, from, to);
            return;
        }
        JsonRows rows = envelope.schema == null ? json : embedded.get(bytes, envelope.schema);
        try {
            if (bytes[payload.from()] == '{') {
                rows.read(bytes, payload.from(), payload.to());
            } else {
                readScalar(rows, new String(bytes, payload.from(), payload.to() - payload.from(), UTF_8));
            }
        } catch (AlluviumException e) {
            throw new BadMessageException(String.valueOf(e.getMessage()));
        }
    }

    private void readScalar(JsonRows rows, String value) throws BadMessageException {
        if (columns.names().size() > 1) {
            throw new BadMessageException("It is a single value, but the primary key has several columns.");
        }
        byte[] object = ("{" + quote(columns.names().get(0)) + ":" + value + "}").getBytes(UTF_8);
        rows.read(object, 0, object.length);
    }

    private Schema asRecord(Schema key) {
        return AvroRows.isRecord(key)
                ? key
                : AvroRows.asRecord(key, columns.names().get(0));
    }

    private @Nullable DataType soleType() {
        StructType schema = batch.rows().schema();
        int index = columns.names().size() == 1 ? schema.indexOf(columns.names().get(0)) : -1;
        return index < 0 ? null : schema.field(index).type();
    }

    private static boolean isWholeNumber(@Nullable DataType type) {
        return type == PrimitiveType.LONG || type == PrimitiveType.INTEGER;
    }

    private static String quote(String text) {
        return TextNode.valueOf(text).toString();
    }
}
