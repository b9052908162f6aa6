package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.sink.SlotMemory;
import java.util.EnumMap;
import java.util.Map;

/**
 * A slot's hold on the rewriter threads. The slots that a job has in one JVM join their heap, because one rewriter
 * with room for a full rowgroup does more good than several without. On a cluster each job has a class loader of its
 * own, and so its own copy of these statics.
 */
final class SlotRewriters implements AutoCloseable {
    private record Joined(long heap, RewriterPool pool) {}

    private static final Map<Mode, Joined> JOINED = new EnumMap<>(Mode.class);

    private final Mode mode;
    private final long heap;

    SlotRewriters(Mode mode, SlotMemory slot) {
        this.mode = mode;
        heap = slot.heap();
        resize(mode, heap);
    }

    RewriterPool pool() {
        return resize(mode, 0);
    }

    @Override
    public void close() {
        resize(mode, -heap);
    }

    /** The threads of a pool that is replaced end when they fall idle. */
    private static synchronized RewriterPool resize(Mode mode, long change) {
        Joined before = JOINED.get(mode);
        if (before != null && change == 0) {
            return before.pool;
        }
        long heap = (before == null ? 0 : before.heap) + change;
        long usable = Math.min(heap, Runtime.getRuntime().maxMemory());
        // Beside ingest, they leave room for its rowgroup buffers.
        RewriterPool pool = new RewriterPool(usable / (mode == Mode.INLINE ? 4 : 2));
        JOINED.put(mode, new Joined(heap, pool));
        return pool;
    }
}
