package io.alluvium.internal.table.write;

/** The former name of {@link BufferPool}. */
public final class MemoryBudget extends BufferPool {
    public MemoryBudget(long bytes) {
        super(bytes);
    }

    public static long shareOfHeap() {
        return shareOf(io.alluvium.internal.columnar.memory.MemoryBudget.PROCESS_HEAP);
    }

    public static long shareOf(long heap) {
        return heap * 2 / 5;
    }
}
