package io.alluvium.internal.schemas.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.GrowingRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Makes upserts and deletes of the rows at the end of a batch, and sees to it that each has its whole key. */
public final class Changes {
    /** A topic's keys are of one kind, so a few show it, and the rest are spared the cost. */
    private static final int KEYS_TO_COMPARE = 100;

    /** The field in which Debezium's transformation marks a flattened delete. */
    public static final String DELETED_FIELD = "__deleted";

    private static final byte[] TRUE = "true".getBytes(UTF_8);

    private final GrowingRows batch;
    private final KeyReaders readers;
    final List<ChangeEvent> events = new ArrayList<>();
    final RowKeys keys;
    final MessageKeys messageKeys;
    final TextKeys textKeys;
    final @Nullable String sequenceBy;

    private int keysCompared;
    private @Nullable MessageFields keyFields;
    private @Nullable StructVector boundTo;
    private int deletedColumn;

    public Changes(KeySettings settings, KeyReaders readers) {
        this.readers = readers;
        keys = readers.keys();
        batch = keys.batch();
        messageKeys = new MessageKeys(readers, settings.format());
        textKeys = readers.text;
        sequenceBy = settings.sequenceBy();
    }

    public Set<KeyEncoding> keyEncodings() {
        return messageKeys.seen;
    }

    /** Those of the last message. The caller clears them before the next. */
    public List<ChangeEvent> events() {
        return events;
    }

    /** The names of the fields of the message's key, if it gives them. */
    public List<String> keyNames(Message message) {
        return keyFields().names(message.key());
    }

    /** Appends a key that a header gives as JSON, marked as a delete. Returns false if it is not the table's. */
    public boolean appendKey(byte[] json) {
        int row = batch.rows().size();
        try {
            textKeys.appendFields(new String(json, UTF_8));
        } catch (BadMessageException unreadable) {
            return false;
        }
        markDelete();
        return keys.missing(row) == null;
    }

    /** Appends a delete of the message's key. */
    public void deleteKeyOf(Message message) throws BadMessageException {
        appendNulls();
        completeKeys(message);
        markTombstone();
    }

    /** As {@link #completeUpsert}, for rows without an envelope, among which a flattened delete may be. */
    public void completeRows(Message message) throws BadMessageException {
        completeUpsert(message);
        if (boundTo != batch.rows()) {
            boundTo = batch.rows();
            deletedColumn = boundTo.schema().indexOf(DELETED_FIELD);
        }
        if (deletedColumn >= 0) {
            markFlattenedDeletes(batch.rows());
        }
    }

    /** Whether {@link #completeRows} would have nothing to do for these messages, as long as their rows have keys. */
    public boolean mayBePlainUpserts(IntFunction<Message> messages, int count) {
        for (int index = 0; index < count && keysCompared < KEYS_TO_COMPARE; index++) {
            if (hasKey(messages.apply(index))) {
                return false;
            }
        }
        return batch.rows().schema().indexOf(DELETED_FIELD) < 0;
    }

    /** Whether each row that has just been added has its whole key. */
    public boolean haveKeys() {
        for (int row = batch.rows().size() - batch.added(); row < batch.rows().size(); row++) {
            if (keys.missing(row) != null) {
                return false;
            }
        }
        return true;
    }

    /** Checks the rows of an upsert. If there is just one, the message's key supplies the key columns that it lacks. */
    void completeUpsert(Message message) throws BadMessageException {
        if (batch.added() == 1 && keys.missing(batch.rows().size() - 1) == null) {
            learnFromKey(message);
        } else {
            completeKeys(message);
        }
    }

    MessageFields keyFields() {
        if (keyFields == null) {
            keyFields = new MessageFields(null, readers.registry());
        }
        return keyFields;
    }

    /** For the messages' own key, in a table that has none. */
    Changes withKey(List<String> columns) {
        KeySettings settings = new KeySettings(columns, null, KeyFormat.AUTO);
        return new Changes(settings, readers.withKey(settings));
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
            markTombstone();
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

    private void markTombstone() {
        markDelete();
        events.add(ChangeEvent.of(ChangeEvent.Kind.TOMBSTONE, batch.rows().size() - 1));
    }

    private void markFlattenedDeletes(StructVector rows) {
        for (int row = rows.size() - batch.added(); row < rows.size(); row++) {
            Vector marks = rows.child(deletedColumn);
            if (marks instanceof BytesVector text
                    ? Arrays.equals(text.data(), text.offsets()[row], text.offsets()[row + 1], TRUE, 0, TRUE.length)
                    : Boolean.TRUE.equals(Values.get(marks, row))) {
                batch.deletes().set(row);
                events.add(ChangeEvent.of(ChangeEvent.Kind.DELETE, row));
                // Where the source sent just the key, a zero is a filler, and would lose to the stored row.
                int sequence = sequenceBy == null ? -1 : rows.schema().indexOf(keys.nameOf(sequenceBy));
                if (sequence >= 0 && row == rows.size() - 1 && Fillers.isZero(Values.get(rows.child(sequence), row))) {
                    rows.child(sequence).truncate(row);
                    rows.child(sequence).appendNull();
                }
            }
        }
    }
}
