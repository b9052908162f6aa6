package io.alluvium.internal.schemas;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.changes.ChangeEvent;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.changes.KeyEncoding;
import io.alluvium.internal.schemas.changes.KeyReaders;
import io.alluvium.internal.schemas.changes.KeySettings;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Mismatch;
import io.alluvium.internal.schemas.rows.RowSource;
import io.alluvium.internal.schemas.rows.RowSource.Strays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Appends the rows of messages to one reused batch. For one thread. */
public final class MessageDecoder {
    private final MessageFormat format;
    private final GrowingRows batch;
    private final Changes changes;
    private final RowSource source;
    private final boolean keyed;

    /**
     * @param table null if there is no table yet, in which case the schema grows whatever the settings say
     * @throws io.alluvium.internal.errors.AlluviumException if the table cannot take the declared schema or types
     */
    public MessageDecoder(DecoderSettings settings, @Nullable StructType table) {
        this(settings.newBatch(table), settings);
    }

    MessageDecoder(GrowingRows batch, DecoderSettings settings) {
        this.batch = batch;
        format = settings.format();
        keyed = !settings.keys().columns().isEmpty();
        batch.declared().addColumns(batch, batch.projection());
        KeySettings keys = settings.keys();
        boolean bare = format.needsSchema() && settings.registry() == null;
        KeyReaders readers = new KeyReaders(
                keys, batch, settings.registryClient(), format.holdsChanges(), bare, MessageFormats::registeredKeys);
        changes = new Changes(keys, readers);
        source = format.open(settings, batch, changes);
    }

    /** The columns of the user's schema, or null if there is none. */
    public static @Nullable StructType declaredSchema(DecoderSettings settings) {
        return settings.declaration().equals(Declaration.NONE)
                ? null
                : new MessageDecoder(settings, null).rows().schema();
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
        if (!changes.events().isEmpty()) {
            changes.events().clear();
        }
        if (length > Limits.MESSAGE_BYTES) {
            throw new BadMessageException(
                    "The message has " + length + " bytes, and the limit is " + (Limits.MESSAGE_BYTES >> 20) + "MB.");
        }
        try {
            read(message);
        } catch (BadMessageException e) {
            batch.rollBack();
            throw MessageFormats.hint(format, message.value(), e);
        } catch (RuntimeException e) {
            batch.rollBack();
            throw e;
        }
        return batch.added();
    }

    /**
     * Appends the one row that {@link #decode} would for each of these messages, if the format has a quicker way and none
     * of them is bad or unusual. Otherwise it changes nothing, and returns false.
     *
     * @param messages at least one, each valid until the next is asked for
     */
    public boolean decodeAll(IntFunction<Message> messages, int count) {
        if (keyed && !changes.mayBePlainUpserts(messages, count)) {
            return false;
        }
        // Together they get only the values that each would have for free.
        batch.begin(0);
        try {
            if (source.readAll(messages, count) && (!keyed || changes.haveKeys())) {
                return true;
            }
        } catch (BadMessageException e) {
            // It is reported when its message is decoded alone.
        }
        batch.rollBack();
        return false;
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

    /** The values that {@link #rows} lack because they did not fit, if the settings ask for their rescue. */
    public List<Mismatch> mismatches() {
        return batch.mismatches().list();
    }

    /** The positions in {@link #rows} that have no field for a column, if the settings ask for that. */
    public Map<String, BitSet> drainAbsences() {
        return batch.absences().drain();
    }

    /** What the last message said of the changes that its rows stand for. A plain upsert says nothing. */
    public List<ChangeEvent> events() {
        return changes.events();
    }

    /** The names of the fields of the message's key. Empty if it has no key, or one without names. */
    public List<String> keyNames(Message message) {
        return changes.keyNames(message);
    }

    /** Appends a delete of the key in a header of Debezium's, unless that is unreadable or not the table's key. */
    public boolean decodeKey(byte[] json) {
        batch.begin(json.length);
        boolean whole = changes.appendKey(json);
        if (!whole) {
            batch.rollBack();
        }
        return whole;
    }

    /** Takes back the last message, and any rows from this one on that came before it. */
    public void dropFrom(int row) {
        batch.rollBack();
        batch.dropFrom(row);
    }

    /** Has the listener told the columns of each writer's schema, before the first row that it gives. */
    public void onSchema(Consumer<StructType> listener) {
        batch.onAdmit(listener);
    }

    /** Drops the rows, and keeps their schema and their memory. */
    public void clear() {
        batch.clear();
    }

    /** How the topic's keys have been seen to be encoded. The caller may add what it knows from elsewhere. */
    public Set<KeyEncoding> keyEncodings() {
        return changes.keyEncodings();
    }

    /** What the user should know of how fields are stored, each once. */
    public List<Problem> drainNotices() {
        return batch.drainNotices();
    }

    /** Takes back the last message, with the columns that it brought. */
    void undo() {
        batch.rollBack();
    }

    /** Returns what the user should know of the columns that it has inferred. */
    @CanIgnoreReturnValue
    List<Problem> learn(RowSource.Sample sample, Strays strays) {
        // The decoder that stores the rows tells of the declared ones.
        batch.drainNotices();
        source.learn(sample, strays);
        return batch.drainNotices();
    }

    /** In a table with a primary key each row is an upsert, and a tombstone is a delete. */
    private void read(Message message) throws BadMessageException {
        if (format.holdsChanges() || (!keyed && !message.value().isNull())) {
            source.read(message);
        } else if (keyed && source.isTombstone(message)) {
            changes.deleteKeyOf(message);
        } else if (keyed) {
            source.read(message);
            changes.completeRows(message);
        }
    }
}
