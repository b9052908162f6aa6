package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.KeyEncoding;
import io.alluvium.internal.schemas.KeyFormat;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Makes upserts and deletes of the rows at the end of a batch, and sees to it that each has its whole key. */
public final class Changes {
    /** A topic's keys are of one kind, so a few show it, and the rest are spared the cost. */
    private static final int KEYS_TO_COMPARE = 100;

    private final GrowingRows batch;
    private final List<String> key;
    private final MessageKeys messageKeys;
    private final boolean keysAreAvro;
    private final Set<KeyEncoding> seen = EnumSet.noneOf(KeyEncoding.class);

    /** Null once it is known that the keys are not bare Avro. */
    private @Nullable BareKeys rivalReading;

    private @Nullable StructVector boundTo;
    private int[] keyColumns = new int[0];
    private int keysCompared;
    private boolean plainKeysMislead;

    public Changes(DecoderSettings settings, @Nullable Schema declared, GrowingRows batch) {
        this.batch = batch;
        key = settings.primaryKey().stream()
                .filter(column -> settings.reservedColumns().stream().noneMatch(column::equalsIgnoreCase))
                .toList();
        messageKeys = new MessageKeys(keyProjection(), declared, settings, batch);
        keysAreAvro = settings.keyFormat() == KeyFormat.AVRO;
        boolean valuesAreBareAvro = settings.registry() == null
                && (settings.format() == MessageFormat.AVRO || settings.format() == MessageFormat.DEBEZIUM_AVRO);
        rivalReading = valuesAreBareAvro && settings.keyFormat() == KeyFormat.AUTO
                ? BareKeys.of(declared, keyProjection(), batch)
                : null;
    }

    public Set<KeyEncoding> keyEncodings() {
        return seen;
    }

    Projection keyProjection() {
        return new Projection(key);
    }

    /** Appends a delete of the message's key. */
    public void deleteKeyOf(Message message) throws BadMessageException {
        if (plainKeysMislead && isPlain(message.key())) {
            throw new BadMessageException("The keys of this topic's messages are not their rows' " + key.get(0)
                    + ", so this one would delete the wrong row. Check --key-format, or send keys such as {\""
                    + key.get(0) + "\": ...}.");
        }
        appendEmptyRow();
        completeKeys(message);
        markDelete();
    }

    /**
     * Notes whether the key of an upsert reads as another value than its row's, as bare Avro or the id of something
     * else does. Nothing in a tombstone could show that.
     */
    public void compareKeys(Message message) {
        if (keysCompared == KEYS_TO_COMPARE || batch.added() != 1 || !isPlain(message.key())) {
            return;
        }
        keysCompared++;
        int row = batch.rows().size() - 1;
        try {
            messageKeys.append(message.key());
            if (hasSameKey(row, row + 1)) {
                rivalReading = null;
            } else {
                plainKeysMislead |= missingColumn(row + 1) == null;
            }
        } catch (BadMessageException e) {
            // A tombstone with such a key is refused anyway.
        } finally {
            batch.rows().truncate(row + 1);
        }
    }

    /** Whether the key says nothing of its fields, unlike a JSON object or a registered record. */
    private boolean isPlain(Message.Part messageKey) {
        if (keysAreAvro) {
            return messageKey.length() > 0;
        }
        return key.size() == 1
                && messageKey.length() > 0
                && messageKey.bytes()[messageKey.offset()] != '{'
                && !messageKeys.mayBeRegistered(messageKey);
    }

    /** As {@link #deleteKeyOf}, but does nothing if the message's key does not hold the table's. */
    void deleteKeyIfGiven(Message message) throws BadMessageException {
        if (key.isEmpty() || message.key().isNull()) {
            return;
        }
        int row = batch.rows().size();
        appendKey(message.key());
        if (missingColumn(row) == null) {
            markDelete();
        } else {
            batch.rows().truncate(row);
        }
    }

    void markDelete() {
        batch.deletes().set(batch.rows().size() - 1);
    }

    /** Checks the message's rows. If it has just one, the message's key supplies the key columns that it lacks. */
    public void completeKeys(Message message) throws BadMessageException {
        int size = batch.rows().size();
        if (batch.added() == 1
                && missingColumn(size - 1) != null
                && !message.key().isNull()) {
            appendKey(message.key());
            mergeKeyIntoRow(size - 1);
        }
        for (int row = size - batch.added(); row < size; row++) {
            String missing = missingColumn(row);
            if (missing != null) {
                throw new BadMessageException("It is part of the primary key, but has a value neither in the message"
                                + " nor in the message's key.")
                        .within(missing);
            }
        }
    }

    /** The last row holds the key from before an update: it becomes a delete if the update changed it, or else goes. */
    void deleteIfKeyChanged() {
        int former = batch.rows().size() - 1;
        if (missingColumn(former) == null && !hasSameKey(former, former - 1)) {
            markDelete();
        } else {
            batch.rows().truncate(former);
        }
    }

    private void appendKey(Message.Part messageKey) throws BadMessageException {
        messageKeys.append(messageKey);
        if (rivalReading != null && isPlain(messageKey) && readsAsAnother(rivalReading, messageKey)) {
            throw new BadMessageException(
                    "The message's key is one " + key.get(0) + " as text or a number, and another as"
                            + " bare Avro. Say which with --key-format plain or --key-format avro.");
        }
    }

    /** The last row holds the key's first reading. */
    private boolean readsAsAnother(BareKeys rival, Message.Part messageKey) {
        int row = batch.rows().size() - 1;
        try {
            rival.append(messageKey);
            return batch.rows().size() == row + 2 && !hasSameKey(row, row + 1);
        } catch (BadMessageException notAvro) {
            return false;
        } finally {
            batch.rows().truncate(row + 1);
        }
    }

    private boolean hasSameKey(int row, int other) {
        return Objects.deepEquals(keyOf(row).toArray(), keyOf(other).toArray());
    }

    private void appendEmptyRow() {
        batch.rows().children().forEach(Vector::appendNull);
        batch.rows().endRow();
    }

    private void mergeKeyIntoRow(int row) {
        List<@Nullable Object> values = keyOf(row + 1);
        batch.rows().truncate(row + 1);
        int[] columns = keyColumns();
        for (int index = 0; index < columns.length; index++) {
            if (columns[index] >= 0 && batch.rows().child(columns[index]).isNull(row)) {
                Vector column = batch.rows().child(columns[index]);
                column.truncate(row);
                Values.append(column, values.get(index));
            }
        }
    }

    private List<@Nullable Object> keyOf(int row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int column : keyColumns()) {
            values.add(column < 0 ? null : Values.get(batch.rows().child(column), row));
        }
        return values;
    }

    private @Nullable String missingColumn(int row) {
        int[] columns = keyColumns();
        for (int index = 0; index < columns.length; index++) {
            if (columns[index] < 0 || batch.rows().child(columns[index]).isNull(row)) {
                return key.get(index);
            }
        }
        return null;
    }

    private int[] keyColumns() {
        if (boundTo != batch.rows()) {
            boundTo = batch.rows();
            keyColumns = key.stream().mapToInt(boundTo.schema()::indexOf).toArray();
        }
        return keyColumns;
    }
}
