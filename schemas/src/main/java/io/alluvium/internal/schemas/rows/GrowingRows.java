package io.alluvium.internal.schemas.rows;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.Limits;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A batch of rows to which each message is added whole or not at all, with the columns that it brings. Readers are
 * bound to the vectors of {@link #rows}, and bind again when that is another object.
 */
public final class GrowingRows {
    private final Evolution evolution;
    private final BitSet deletes = new BitSet();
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
