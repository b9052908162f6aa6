package io.alluvium.internal.schemas;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.changes.KeyEncoding;
import io.alluvium.internal.schemas.json.Shape;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.RowSource;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/** Appends the rows of messages to one reused batch. For one thread. */
public final class MessageDecoder {
    private final GrowingRows batch;
    private final RowSource source;
    private final Set<KeyEncoding> keyEncodings;

    MessageDecoder(GrowingRows batch, RowSource source, Set<KeyEncoding> keyEncodings) {
        this.keyEncodings = keyEncodings;
        this.batch = batch;
        this.source = source;
    }

    /**
     * Appends the message's rows and returns how many there are. A tombstone has none, unless there is a primary key.
     * Whatever is thrown, rows and schema are as they were before.
     *
     * @throws BadMessageException if the fault lies with this message
     * @throws io.alluvium.internal.errors.AlluviumException if the job cannot go on: the registry refuses access, or
     *     the table cannot take a registered schema
     * @throws java.io.UncheckedIOException if the registry stayed unreachable
     */
    public int decode(Message message) throws BadMessageException {
        int length = message.value().length();
        batch.begin(length);
        if (length > Limits.MESSAGE_BYTES) {
            throw new BadMessageException(
                    "The message has " + length + " bytes, and the limit is " + (Limits.MESSAGE_BYTES >> 20) + "MB.");
        }
        try {
            source.read(message);
        } catch (BadMessageException | RuntimeException e) {
            batch.rollBack();
            throw e;
        }
        return batch.added();
    }

    /**
     * The rows since {@link #clear}. Their schema is the table's without the reserved columns, plus what evolution has
     * added. Each time that it grows, this is another object.
     */
    public StructVector rows() {
        return batch.rows();
    }

    /** The positions in {@link #rows} that delete their key. Their other columns may be null. */
    public BitSet deletes() {
        return batch.deletes();
    }

    /** Drops the rows, and keeps their schema and their memory. */
    public void clear() {
        batch.clear();
    }

    /** How the topic's keys have been seen to be encoded. The caller may add what it knows from elsewhere. */
    public Set<KeyEncoding> keyEncodings() {
        return keyEncodings;
    }

    /** What the user should know of how fields are stored, each once. */
    public List<String> takeNotices() {
        return batch.takeNotices();
    }

    /** Takes back the last message, with the columns that it brought. */
    void undo() {
        batch.rollBack();
    }

    void learn(Iterable<Message> sample, Shape.Strays strays) {
        source.learn(sample, strays);
    }
}
