package io.alluvium.internal.schemas.changes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Makes upserts and deletes of the rows at the end of a batch, and sees to it that each has its whole key. */
public final class Changes {
    /** A topic's keys are of one kind, so a few show it, and the rest are spared the cost. */
    private static final int KEYS_TO_COMPARE = 100;

    private final GrowingRows batch;
    private final RowKeys keys;
    private final MessageKeys messageKeys;
    private final @Nullable String sequenceBy;
    private final @Nullable JsonFraming json;
    private int keysCompared;

    public Changes(DecoderSettings settings, @Nullable Schema declared, GrowingRows batch) {
        this.batch = batch;
        keys = new RowKeys(
                settings.primaryKey().stream()
                        .filter(column -> settings.reservedColumns().stream().noneMatch(column::equalsIgnoreCase))
                        .toList(),
                batch);
        messageKeys = new MessageKeys(keys, declared, settings, batch);
        sequenceBy = settings.sequenceBy();
        boolean avro = settings.format() == MessageFormat.AVRO || settings.format() == MessageFormat.DEBEZIUM_AVRO;
        json = avro ? null : new JsonFraming(settings.registry());
    }

    public Set<KeyEncoding> keyEncodings() {
        return messageKeys.seen();
    }

    /** Whether the message has no value, or the JSON that Connect's converter reads as none. */
    public boolean isTombstone(Message message) throws BadMessageException {
        Message.Part value = message.value();
        if (value.isNull() || json == null || !endsInNull(value)) {
            return value.isNull();
        }
        int from = json.start(value);
        String text = new String(value.bytes(), from, value.end() - from, ISO_8859_1).strip();
        return text.equals("null") || (text.contains("\"payload\"") && isWrappedNull(value, from));
    }

    /** Appends a delete of the message's key. */
    public void deleteKeyOf(Message message) throws BadMessageException {
        batch.rows().children().forEach(Vector::appendNull);
        batch.rows().endRow();
        completeKeys(message);
        markDelete();
    }

    /** Checks the rows of an upsert. If there is just one, the message's key supplies the key columns that it lacks. */
    public void completeUpsert(Message message) throws BadMessageException {
        if (batch.added() == 1 && keys.missing(batch.rows().size() - 1) == null) {
            learnFromKey(message);
        } else {
            completeKeys(message);
        }
        UnavailableValue.refuse(batch.rows(), batch.rows().size() - batch.added());
    }

    RowKeys keys() {
        return keys;
    }

    Projection keyProjection() {
        return keys.projection();
    }

    MessageKeys messageKeys() {
        return messageKeys;
    }

    @Nullable
    String sequenceBy() {
        return sequenceBy;
    }

    /** The last row is the message's own, and has its whole key. */
    void learnFromKey(Message message) {
        if (keysCompared < KEYS_TO_COMPARE && hasKey(message)) {
            keysCompared++;
            messageKeys.compare(message.key());
        }
    }

    /** Whether the message has a key that could hold the table's. */
    boolean hasKey(Message message) {
        return !message.key().isNull() && !keys.names().isEmpty();
    }

    /** As {@link #deleteKeyOf}, but does nothing if the message's key does not hold the table's. */
    void deleteKeyIfGiven(Message message) throws BadMessageException {
        int row = batch.rows().size();
        if (hasKey(message) && messageKeys.append(message.key()) && keys.missing(row) == null) {
            markDelete();
        } else {
            batch.rows().truncate(row);
        }
    }

    /** Fills what the last row's key lacks from the message's. Returns whether that has made it whole. */
    boolean fillFromKey(Message message) throws BadMessageException {
        if (!messageKeys.append(message.key())) {
            batch.rows().truncate(batch.rows().size() - 1);
            return false;
        }
        keys.mergeLastRow();
        return keys.missing(batch.rows().size() - 1) == null;
    }

    void markDelete() {
        batch.deletes().set(batch.rows().size() - 1);
    }

    void completeKeys(Message message) throws BadMessageException {
        int size = batch.rows().size();
        if (batch.added() == 1 && keys.missing(size - 1) != null && hasKey(message)) {
            if (!messageKeys.append(message.key())) {
                String column = keys.names().get(0);
                throw new BadMessageException("Keys of this topic's messages have differed from their rows' " + column
                        + ", so this one could change or delete the wrong row. If it is right, say how it is encoded"
                        + " with --key-format. Otherwise send keys such as {\"" + column + "\": ...}.");
            }
            keys.mergeLastRow();
        }
        for (int row = size - batch.added(); row < size; row++) {
            String missing = keys.missing(row);
            if (missing != null) {
                throw new BadMessageException("It is part of the primary key, but has a value neither in the message"
                                + " nor in the message's key.")
                        .within(missing);
            }
        }
    }

    private static boolean endsInNull(Message.Part value) {
        byte[] bytes = value.bytes();
        int last = value.end() - 1;
        while (last > value.offset() && (bytes[last] == '}' || (bytes[last] >= 0 && bytes[last] <= ' '))) {
            last--;
        }
        return last >= value.offset() && bytes[last] == 'l';
    }

    private static boolean isWrappedNull(Message.Part value, int from) {
        try {
            JsonEnvelope envelope = new JsonEnvelope(value.bytes(), from, value.end());
            return envelope.isWrapped() && envelope.payload == null;
        } catch (BadMessageException severalRows) {
            return false;
        }
    }
}
