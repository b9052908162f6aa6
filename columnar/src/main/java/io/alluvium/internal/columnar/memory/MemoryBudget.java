package io.alluvium.internal.columnar.memory;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The heap of one command, or of the slots that a job has in one task manager. Buffers, fetches and rewriters are sure
 * of their parts, however many tables they serve. Copies and caches borrow what is not in use.
 *
 * <p>Any thread may call it. None is asked to free another's rows, and only a rewriter that holds nothing ever waits,
 * for rewriters that are at work. So there is no deadlock.
 */
public final class MemoryBudget {
    public static final long PROCESS_HEAP = Runtime.getRuntime().maxMemory();

    /** For a command, which has its process to itself. */
    public static final MemoryBudget PROCESS = new MemoryBudget(PROCESS_HEAP);

    /** The rest is for what nobody counts: Flink, the log, decoders, and the arrays of a buffer while it grows. */
    private static final double LENT = 0.84;

    /** What nobody counts does not shrink with the heap, so a small one has nothing to spare for larger caches. */
    private static final long UNCOUNTED_BYTES = 256L << 20;

    /** A full rowgroup of a few dozen ordinary columns fits in this. With less, fewer rewriters work. */
    private static final long BYTES_PER_REWRITER = 384L << 20;

    private final long slotHeap;
    private final Multiset<Object> slots = HashMultiset.create();
    private final Map<Use, Long> held = new EnumMap<>(Use.class);

    /** Oldest first. */
    private final ListMultimap<Use, Loan> loans =
            MultimapBuilder.enumKeys(Use.class).arrayListValues().build();

    public MemoryBudget(long slotHeap) {
        this.slotHeap = slotHeap;
    }

    /**
     * Adds a slot's heap, once however often it joins. Slots pool theirs, because one rewriter with room for a full
     * rowgroup does more good than several without, and because one committer holds the indexes for all writers.
     */
    public synchronized void join(Object slot) {
        slots.add(slot);
        notifyAll();
    }

    public synchronized void leave(Object slot) {
        slots.remove(slot);
        evict();
    }

    /** The most that is lent at once, unless the user gives buffers more. */
    public synchronized long limit() {
        return (long) (heap() * LENT);
    }

    public synchronized long held() {
        return held.values().stream().mapToLong(Long::longValue).sum();
    }

    public synchronized long held(Use use) {
        return held.getOrDefault(use, 0L);
    }

    /** What all borrowers for this use may hold together, as things stand. */
    public synchronized long part(Use use) {
        long heap = heap();
        return switch (use) {
            case BUFFERS -> heap * 2 / 5;
            case FETCHES -> heap / 16;
            case REWRITES -> loans.containsKey(Use.BUFFERS) ? heap / 4 : heap / 2;
            case COPIES -> Math.max(heap / 16, Math.min(heap / 4, limit() - work() + held(Use.COPIES)));
            case CACHES -> {
                long wanted = Math.max(heap / 8, heap * 2 / 3 - UNCOUNTED_BYTES - work());
                yield Math.max(0, Math.min(wanted, limit() - work()));
            }
        };
    }

    /** How many steps of compaction run at once. */
    public synchronized int rewriters() {
        int cores = Runtime.getRuntime().availableProcessors();
        return (int) Math.max(1, Math.min(cores, part(Use.REWRITES) / BYTES_PER_REWRITER));
    }

    /** A loan that holds nothing yet. */
    public Loan lend(Use use) {
        return new Loan(use, OptionalLong.empty(), () -> {});
    }

    /** With the room that the user gave it, whatever else is held. */
    public Loan lend(Use use, long room) {
        return new Loan(use, OptionalLong.of(room), () -> {});
    }

    /** @param drop lets go of the cached value when work needs its memory; it runs on any thread, and must not block */
    public Loan lendToCache(Runnable drop) {
        return new Loan(Use.CACHES, OptionalLong.empty(), drop);
    }

    /** Waits until fewer than {@link #rewriters} are at work. */
    public synchronized Loan lendToRewriter() throws InterruptedException {
        while (loans.get(Use.REWRITES).size() >= rewriters()) {
            wait();
        }
        return lend(Use.REWRITES);
    }

    private long heap() {
        return slotHeap * slotCount();
    }

    private int slotCount() {
        return Math.max(1, slots.elementSet().size());
    }

    private long work() {
        return held() - held(Use.CACHES);
    }

    /** The newest goes first. Caches are visited in turn, so the least recently used is the next to be needed. */
    private void evict() {
        List<Loan> caches = loans.get(Use.CACHES);
        while (held(Use.CACHES) > part(Use.CACHES)) {
            Loan newest = caches.get(caches.size() - 1);
            newest.close();
            newest.drop.run();
        }
    }

    /** One borrower's memory. */
    public final class Loan implements AutoCloseable {
        private final Use use;
        private final OptionalLong givenRoom;
        private final Runnable drop;
        private long bytes;
        private boolean closed;

        private Loan(Use use, OptionalLong givenRoom, Runnable drop) {
            this.use = use;
            this.givenRoom = givenRoom;
            this.drop = drop;
            synchronized (MemoryBudget.this) {
                loans.put(use, this);
            }
        }

        /** The most that it may hold, as things stand. */
        public long room() {
            synchronized (MemoryBudget.this) {
                return givenRoom.orElseGet(() -> switch (use) {
                    case BUFFERS, FETCHES -> Math.min(part(use) / slotCount(), leftByPeers());
                    case REWRITES -> part(use) / rewriters();
                    case COPIES, CACHES -> Math.max(0, part(use) - held(use) + bytes);
                });
            }
        }

        /** Returns whether there is room to hold so much. If not, the loan does not grow. */
        @CanIgnoreReturnValue
        public boolean resize(long newBytes) {
            synchronized (MemoryBudget.this) {
                boolean fits = !closed && newBytes <= room();
                if (newBytes < bytes || (fits && newBytes > bytes)) {
                    held.merge(use, newBytes - bytes, Long::sum);
                    bytes = newBytes;
                    evict();
                }
                return fits;
            }
        }

        /** Takes all its room, and returns how much that is. */
        @CanIgnoreReturnValue
        public long fill() {
            synchronized (MemoryBudget.this) {
                resize(room());
                return bytes;
            }
        }

        @Override
        public void close() {
            synchronized (MemoryBudget.this) {
                held.merge(use, -bytes, Long::sum);
                bytes = 0;
                closed = true;
                loans.remove(use, this);
                MemoryBudget.this.notifyAll();
            }
        }

        /** Half of an even share is kept for each, so that one which is busy first does not starve the others. */
        private long leftByPeers() {
            List<Loan> peers = loans.get(use);
            long least = part(use) / (2L * Math.max(1, peers.size()));
            long taken = 0;
            for (Loan peer : peers) {
                taken += peer == this ? 0 : Math.max(least, peer.bytes);
            }
            return Math.max(least, part(use) - taken);
        }
    }
}
