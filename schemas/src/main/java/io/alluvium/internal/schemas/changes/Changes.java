package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.GrowingRows;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes upserts and deletes of the rows at the end of a batch, and sees to it that each has its whole key. */
public final class Changes {
    /** A topic's keys are of one kind, so a few show it, and the rest are spared the cost. */
    private static final int KEYS_TO_COMPARE = 100;

    private final GrowingRows batch;
    final RowKeys keys;
    final MessageKeys messageKeys;
    final TextKeys textKeys;
    final @Nullable String sequenceBy;

    private int keysCompared;

    public Changes(KeySettings settings, KeyReaders readers) {
        keys = readers.keys();
        batch = keys.batch();
        messageKeys = new MessageKeys(readers, settings.format());
        textKeys = readers.text;
        sequenceBy = settings.sequenceBy();
    }

    public Set<KeyEncoding> keyEncodings() {
        return messageKeys.seen;
    }

    /** Appends a delete of the message's key. */
    public void deleteKeyOf(Message message) throws BadMessageException {
        appendNulls();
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

    void appendNulls() {
        batch.rows().children().forEach(Vector::appendNull);
        batch.rows().endRow();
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
                                + ", so this one could change or delete the wrong row.")
                        .remedy("If it is right, say how it is encoded with %s.", Option.KEY_FORMAT)
                        .remedy("Otherwise send keys such as {\"%s\": ...}.", column);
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
}
