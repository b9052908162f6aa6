package io.alluvium.internal.schemas.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.avro.AvroInput;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.avro.ValueReader;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import io.alluvium.internal.schemas.registry.SchemaId;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Utf8Check;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads a message's key in a given encoding, as a row whose other columns are null. */
final class KeyReaders {
    private final RowKeys keys;
    private final GrowingRows batch;
    private final TextKeys text;
    private final @Nullable RegistryClient registry;
    private final AvroMessages registered;
    private final @Nullable BareKeys bare;
    private KeyFields registeredFields = KeyFields.LONE_VALUE;

    KeyReaders(RowKeys keys, @Nullable Schema declared, DecoderSettings settings, GrowingRows batch) {
        RegistrySettings server = settings.registry();
        this.keys = keys;
        this.batch = batch;
        text = new TextKeys(keys, declared, settings.format().holdsChanges(), batch);
        registry = server == null ? null : RegistryClient.of(server);
        registered = new AvroMessages(null, server, batch, this::readerOf);
        boolean likeValues = server == null
                && keys.names().size() == 1
                && (settings.format() == MessageFormat.AVRO || settings.format() == MessageFormat.DEBEZIUM_AVRO);
        boolean told = settings.keyFormat() == KeyFormat.AVRO;
        bare = told || likeValues ? BareKeys.of(declared, keys.projection(), batch) : null;
        if (told && bare == null) {
            throw new UsageException("--key-format avro needs a --schema that has every column of the primary key,"
                    + " which is " + String.join(", ", keys.names()) + ".");
        }
        if (settings.keyFormat() == KeyFormat.REGISTRY && server == null) {
            throw new UsageException("--key-format registry needs --registry.");
        }
    }

    TextKeys text() {
        return text;
    }

    /** Whether the key has the outward form of this encoding. */
    boolean fits(KeyEncoding encoding, Message.Part key) {
        DataType type = keys.soleType();
        boolean takesNumber = isNumeric(type) || type == PrimitiveType.STRING;
        return switch (encoding) {
            case FIELDS -> TextKeys.hasFields(textOf(key));
            case TEXT -> type == PrimitiveType.BINARY || isPrintable(key);
            case NUMBER -> takesNumber && (key.length() == Integer.BYTES || key.length() == Long.BYTES);
            case SHORT -> takesNumber && key.length() == Short.BYTES;
            case AVRO -> bare != null;
            case REGISTERED -> idOf(key) != null;
            case UNRELATED -> false;
        };
    }

    /** Whether a key that {@link #fits} may be taken to have this encoding though no other key is known to. */
    boolean suggests(KeyEncoding encoding, Message.Part key) {
        return switch (encoding) {
            case FIELDS, REGISTERED -> true;
            case TEXT -> !fits(KeyEncoding.FIELDS, key) && idOf(key) == null;
            case NUMBER, SHORT -> isUsual(encoding) && !isPrintable(key);
            case AVRO, UNRELATED -> false;
        };
    }

    /** Whether producers use the encoding for such a table, so that a reading in it casts doubt on any other. */
    boolean isUsual(KeyEncoding encoding) {
        return switch (encoding) {
            case NUMBER -> isNumeric(keys.soleType());
            case SHORT -> keys.soleType() == PrimitiveType.SHORT;
            default -> encoding == KeyEncoding.AVRO;
        };
    }

    boolean hasHeader(Message.Part key) {
        return registry != null && key.schemaHeader() != null;
    }

    /** For a key that {@link #fits}. It appends one row, or else nothing. */
    KeyFields append(KeyEncoding encoding, Message.Part key) throws BadMessageException {
        int before = batch.rows().size();
        try {
            KeyFields fields = read(encoding, key);
            if (batch.rows().size() != before + 1) {
                throw new BadMessageException("It is not one record.");
            }
            return fields;
        } catch (BadMessageException | RuntimeException e) {
            batch.rows().truncate(before);
            throw e;
        }
    }

    static String textOf(Message.Part key) {
        return textOf(key, 0);
    }

    private KeyFields read(KeyEncoding encoding, Message.Part key) throws BadMessageException {
        return switch (encoding) {
            case FIELDS -> text.appendFields(textOf(key));
            case TEXT ->
                text.appendText(
                        keys.soleType() == PrimitiveType.BINARY
                                ? '"' + Base64.getEncoder().encodeToString(bytesOf(key)) + '"'
                                : textOf(key));
            case NUMBER, SHORT -> text.appendText(new BigInteger(bytesOf(key)).toString());
            case AVRO -> {
                requireNonNull(bare).append(key);
                yield new KeyFields(keys.names().size(), false);
            }
            case REGISTERED -> readRegistered(key);
            case UNRELATED -> throw new IllegalArgumentException("no key is written so");
        };
    }

    private KeyFields readRegistered(Message.Part key) throws BadMessageException {
        SchemaId id = requireNonNull(idOf(key));
        if (requireNonNull(registry).fetch(id, key.subject()).type().equals("JSON")) {
            String json = textOf(key, hasHeader(key) ? 0 : id.length());
            return TextKeys.hasFields(json) ? text.appendFields(json) : text.appendText(json);
        }
        registered.read(key);
        return registeredFields;
    }

    private ValueReader readerOf(Schema key) {
        AvroRows rows = new AvroRows(text.asRecord(key), null, keys.projection(), batch);
        KeyFields fields = AvroRows.isRecord(key)
                ? new KeyFields(AvroSchemas.branches(key).get(0).getFields().size(), !text.isRenamed(key))
                : KeyFields.LONE_VALUE;
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                rows.read(input);
                registeredFields = fields;
            }
        };
    }

    private @Nullable SchemaId idOf(Message.Part key) {
        if (registry == null) {
            return null;
        }
        byte[] header = key.schemaHeader();
        return header == null
                ? SchemaId.parse(key.bytes(), key.offset(), key.end())
                : SchemaId.parse(header, 0, header.length);
    }

    private static boolean isPrintable(Message.Part key) {
        return CharMatcher.javaIsoControl().matchesNoneOf(textOf(key).strip());
    }

    /** What is not UTF-8 comes back as a character that no text key has. */
    private static String textOf(Message.Part key, int skip) {
        int from = key.offset() + skip;
        int length = key.length() - skip;
        return Utf8Check.isValid(key.bytes(), from, length) ? new String(key.bytes(), from, length, UTF_8) : "\0";
    }

    private static byte[] bytesOf(Message.Part key) {
        return Arrays.copyOfRange(key.bytes(), key.offset(), key.end());
    }

    private static boolean isNumeric(@Nullable DataType type) {
        return type == PrimitiveType.LONG
                || type == PrimitiveType.INTEGER
                || type == PrimitiveType.SHORT
                || type instanceof DecimalType;
    }
}
