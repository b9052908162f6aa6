package io.alluvium.internal.schemas.changes;

import com.google.common.collect.EvictingQueue;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.messages.TruncateException;
import io.alluvium.internal.schemas.rows.Excerpt;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.RowSource;
import java.nio.ByteBuffer;
import java.util.Queue;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** What each of Debezium's operations does to the table, in either encoding. */
public abstract class DebeziumEvents implements RowSource {
    static final Option.Value DEAD_LETTER = Option.ON_BAD_RECORD.with("dead-letter");
    static final String PASS_AND_UPDATE = "Then pass this message with %s, and update its row again.";

    /** A tombstone follows its delete at once, but other partitions' batches may come between them. */
    private static final int DELETES_TO_RECALL = 4096;

    private final Changes changes;
    final GrowingRows batch;
    final RowKeys keys;
    private final Queue<ByteBuffer> deleted = EvictingQueue.create(DELETES_TO_RECALL);

    DebeziumEvents(Changes changes) {
        this.changes = changes;
        keys = changes.keys;
        batch = keys.batch();
    }

    /** The schema of the rows, given that of the events or that of the rows. */
    public static Schema rowSchema(Schema schema) {
        Schema.Field after = AvroSchemas.fieldOf(schema, "after");
        Schema.Field image = after == null ? AvroSchemas.fieldOf(schema, "before") : after;
        return image == null || AvroSchemas.fieldOf(schema, "op") == null
                ? schema
                : AvroSchemas.withoutNull(image.schema());
    }

    static BadMessageException notAnEvent() {
        return new BadMessageException(
                        "The message is not a Debezium change event, which has the fields op, before and after.")
                .remedy(
                        "For rows that a connector has flattened, give %s or avro with %s.",
                        Option.FORMAT.with("json"), Option.PRIMARY_KEY);
    }

    /** Debezium follows a delete with a tombstone, which matters only once Kafka has compacted the delete away. */
    void tombstone(Message message) throws BadMessageException {
        try {
            changes.deleteKeyIfGiven(message);
        } catch (BadMessageException unreadable) {
            if (!deleted.remove(ByteBuffer.wrap(message.key().copy()))) {
                throw unreadable;
            }
        }
    }

    void apply(Message message, String operation, @Nullable RowImage before, @Nullable RowImage after)
            throws BadMessageException {
        switch (operation) {
            case "c", "r" -> upsert(message, after);
            case "u" -> update(message, before, after);
            case "d" -> delete(message, before);
            case "t" -> throw new TruncateException();
            case "m" -> {
                // A Postgres logical decoding message changes no row.
            }
            default ->
                throw new BadMessageException(Excerpt.quoted(operation) + " is none of c, r, u, d, t and m.")
                        .within("op");
        }
    }

    static BadMessageException partialImage() {
        return new BadMessageException("The event has only some of its row's columns, and the rest would become null.")
                .remedy("Set binlog_row_image=FULL in MySQL.")
                .remedy(PASS_AND_UPDATE, DEAD_LETTER);
    }

    /** Returns whether the image had its whole key. */
    private boolean upsert(Message message, @Nullable RowImage after) throws BadMessageException {
        if (after == null) {
            throw new BadMessageException("It is null, though the event is not a delete.").within("after");
        }
        appendWhole(after);
        boolean hadKey = keys.missing(lastRow()) == null;
        changes.completeUpsert(message);
        return hadKey;
    }

    /** Debezium turns a change of the source's key into a delete and a create. Only before shows that of another. */
    private void update(Message message, @Nullable RowImage before, @Nullable RowImage after)
            throws BadMessageException {
        boolean hadKey = upsert(message, after);
        if (keys.names().isEmpty()) {
            return;
        }
        int row = lastRow();
        if (before != null) {
            before.append(true);
            if (keys.missing(row + 1) == null) {
                if (!hadKey) {
                    throw partialImage();
                }
                boolean changed = !keys.areEqual(row, row + 1);
                batch.rows().truncate(row + 1);
                if (changed) {
                    deleteFormerKey(message, before);
                }
                return;
            }
            batch.rows().truncate(row + 1);
        }
        if (changes.hasKey(message)
                && !changes.messageKeys.compare(message.key()).holdsRowsKey()) {
            throw formerKeyUnknown();
        }
    }

    private void deleteFormerKey(Message message, RowImage before) throws BadMessageException {
        before.append(true);
        if (new Fillers(before, keys, batch).mayFillKey()) {
            batch.rows().truncate(lastRow());
            appendFormerRow(before);
            requireRealKey(message, before);
            batch.rows().truncate(lastRow());
            before.append(true);
        }
        changes.markDelete();
    }

    private void delete(Message message, @Nullable RowImage before) throws BadMessageException {
        if (before == null) {
            changes.appendNulls();
        } else {
            appendFormerRow(before);
        }
        if (before != null && keys.missing(lastRow()) == null) {
            requireRealKey(message, before);
            changes.learnFromKey(message);
        } else {
            completeFormerKey(message);
        }
        if (before != null) {
            dropFillerSequence(before);
        }
        changes.markDelete();
        if (changes.hasKey(message)) {
            deleted.add(ByteBuffer.wrap(message.key().copy()));
        }
    }

    private void completeFormerKey(Message message) throws BadMessageException {
        if (changes.hasKey(message) && !changes.fillFromKey(message)) {
            throw formerKeyUnknown();
        }
        changes.completeKeys(message);
    }

    /** A filler need not fit its column, and no value but the key can be a reason to keep a deleted row. */
    private void appendFormerRow(RowImage before) throws BadMessageException {
        int size = batch.rows().size();
        try {
            appendWhole(before);
        } catch (BadMessageException e) {
            batch.rows().truncate(size);
            before.append(true);
        }
    }

    private void appendWhole(RowImage image) throws BadMessageException {
        changes.textKeys.typeBy(image.schema());
        image.append(false);
    }

    private void requireRealKey(Message message, RowImage before) throws BadMessageException {
        Fillers fillers = new Fillers(before, keys, batch);
        if (changes.hasKey(message) && fillers.mayFillKey()) {
            MessageKeys.Comparison key = changes.messageKeys.compare(message.key());
            if (!key.holdsRowsKey() && !fillers.isWhole(key.fields())) {
                throw formerKeyUnknown();
            }
        }
    }

    private void dropFillerSequence(RowImage before) {
        String sequence = changes.sequenceBy;
        int column = sequence == null ? -1 : batch.rows().schema().indexOf(sequence);
        if (sequence != null && column >= 0 && new Fillers(before, keys, batch).mayFillSequence(sequence)) {
            Vector values = batch.rows().child(column);
            values.truncate(lastRow());
            values.appendNull();
        }
    }

    private BadMessageException formerKeyUnknown() {
        String key = String.join(", ", keys.names());
        return new BadMessageException("The event does not say what the row's " + key + " was before, and the message's"
                        + " key does not hold it, so the old row could stay.")
                .remedy(
                        "Run ALTER TABLE ... REPLICA IDENTITY FULL at the source, then pass this message with %s and"
                                + " correct its row.",
                        DEAD_LETTER)
                .remedy("Or ingest into a table whose %s is the source's.", Option.PRIMARY_KEY);
    }

    private int lastRow() {
        return batch.rows().size() - 1;
    }
}
