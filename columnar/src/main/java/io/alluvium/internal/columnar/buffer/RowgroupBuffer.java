package io.alluvium.internal.columnar.buffer;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;

/** The rows of a future rowgroup, in arrival order. Its owner decides when they are written. For one thread. */
public final class RowgroupBuffer {
    private StructVector rows;

    public RowgroupBuffer(StructType schema) {
        rows = new StructVector(schema);
    }

    public StructType schema() {
        return rows.schema();
    }

    /** Copies rows of a batch, whose schema may be an older one than the buffer's. */
    public void append(StructVector batch, int from, int to) {
        rows.appendRange(Conform.to(schema(), batch), from, to);
    }

    /** Copies the rows of a batch that {@code selection[from]} to {@code selection[to - 1]} name. */
    public void appendSelected(StructVector batch, int[] selection, int from, int to) {
        rows.appendSelected(Conform.to(schema(), batch), selection, from, to);
    }

    /** Takes on a schema that has grown. The rows so far read null in its new fields. */
    public void evolve(StructType schema) {
        rows = Conform.to(schema, rows);
    }

    /** The buffered rows, valid until the buffer next changes. */
    public StructVector rows() {
        return rows;
    }

    public int size() {
        return rows.size();
    }

    public long usedBytes() {
        return rows.usedBytes(0, rows.size());
    }

    /** The heap that the buffer holds, which is what a memory budget has to count. */
    public long retainedBytes() {
        return rows.retainedBytes();
    }

    /** Drops the rows and keeps the memory, so that the next rowgroup allocates nothing. */
    public void clear() {
        rows.clear();
    }

    /** Drops the rows and their memory. */
    public void release() {
        rows = new StructVector(schema());
    }
}
