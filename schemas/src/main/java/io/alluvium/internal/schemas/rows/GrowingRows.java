package io.alluvium.internal.schemas.rows;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A batch of rows to which each message is added whole or not at all, with the columns that it brings. Readers are
 * bound to the vectors of {@link #rows}, and bind again when that is another object.
 */
public final class GrowingRows {
    private final Evolution evolution;
    private final BitSet deletes = new BitSet();
    private final Set<String> noticed = new HashSet<>();
    private final List<String> notices = new ArrayList<>();
    private @Nullable Schema declared;
    private boolean draft;
    private StructVector rows;
    private StructVector rowsBefore;
    private int sizeBefore;
    private long valuesLeft;

    public GrowingRows(DecoderSettings settings, @Nullable StructType tableSchema) {
        evolution = new Evolution(
                settings.evolution() || tableSchema == null,
                settings.widening() || tableSchema == null,
                settings.reservedColumns());
        rows = new StructVector(tableSchema == null ? StructType.of() : evolution.withoutReserved(tableSchema));
        rowsBefore = rows;
    }

    /** For finding the schema of a table that has no rows yet, whose columns may still take a finer unit. */
    public GrowingRows asDraft() {
        draft = true;
        return this;
    }

    public boolean isDraft() {
        return draft;
    }

    /** Sets the record with which the user has described the rows. It holds for every writer, of values and of keys. */
    public void declare(@Nullable Schema record) {
        declared = record;
    }

    public @Nullable Schema declared() {
        return declared;
    }

    /** Whether a column may take a wider type. */
    public boolean widens() {
        return evolution.enabled() && evolution.widening();
    }

    /** Notes something that the user should know of how a field is stored. */
    public void notice(String text) {
        if (noticed.size() < Limits.COLUMNS && noticed.add(text)) {
            notices.add(text);
        }
    }

    /** Those since the last call. Each comes once. */
    public List<String> takeNotices() {
        List<String> taken = List.copyOf(notices);
        notices.clear();
        return taken;
    }

    public StructVector rows() {
        return rows;
    }

    public BitSet deletes() {
        return deletes;
    }

    /** Starts a message. */
    public void begin(int bytes) {
        if (rowsBefore != rows) {
            rowsBefore = rows;
        }
        sizeBefore = rows.size();
        valuesLeft = Limits.FREE_VALUES;
        allow(bytes);
    }

    /** Lets the message have the values that this many more bytes justify. */
    public void allow(int bytes) {
        valuesLeft += (long) Limits.VALUES_PER_BYTE * bytes;
    }

    /** Accounts for {@code count} rows or elements of {@code width} values each, before they are appended. */
    public void spend(long count, int width) throws BadMessageException {
        if (count > Integer.MAX_VALUE || (valuesLeft -= count * width) < 0) {
            throw new BadMessageException("The message expands to more values than the limit of " + Limits.FREE_VALUES
                    + " plus " + Limits.VALUES_PER_BYTE + " for each of its bytes.");
        }
    }

    /** The rows of the current message. */
    public int added() {
        return rows.size() - sizeBefore;
    }

    public void rollBack() {
        // The grown batch shares the old one's vectors, but has only appended to them.
        rows = rowsBefore;
        rows.truncate(sizeBefore);
        deletes.clear(sizeBefore, Math.max(sizeBefore, deletes.length()));
    }

    /**
     * Grows the schema so that it holds rows of {@code incoming}. Call it between rows.
     *
     * @throws io.alluvium.internal.errors.AlluviumException if the table cannot take them
     */
    public void admit(StructType incoming) {
        if (draft && rows.size() == 0) {
            StructType finer = Schemas.inFinerUnits(incoming, rows.schema());
            rows = finer.equals(rows.schema()) ? rows : new StructVector(finer);
        }
        rows = Conform.to(evolution.grow(rows.schema(), incoming), rows);
    }

    /** Adds those of the columns that the table may gain. A message that needs another is refused when it comes. */
    public void admitIfAllowed(StructType additions) {
        if (evolution.enabled()) {
            admit(evolution.withoutReserved(additions));
        }
    }

    public void clear() {
        rows.clear();
        deletes.clear();
    }
}
