package io.alluvium.internal.table.write;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Comparator.comparingLong;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The heap that the buffers of one thread's writers may hold together. Past it, buffers first give up memory that
 * holds no rows, and then the largest is written early.
 */
public final class MemoryBudget {
    /** The rest is for the input, the arrays of a buffer while it grows, the encoders and compaction. */
    private static final double SHARE_OF_HEAP = 0.4;

    private final long limit;
    private final Set<Account> accounts = new LinkedHashSet<>();
    private long held;

    /** Memory that can be given back. */
    public interface Holder {
        /** Whether it holds no rows, so that giving it back costs nothing. */
        boolean isIdle();

        /** Writes out any rows, frees the memory, and reports that to its account. */
        void release();
    }

    public MemoryBudget(long bytes) {
        checkArgument(bytes > 0, "a memory budget of %s bytes", bytes);
        limit = bytes;
    }

    /** The bytes that all writers of this JVM share, unless the user says otherwise. */
    public static long shareOfHeap() {
        return shareOf(Runtime.getRuntime().maxMemory());
    }

    /** The same for writers that have only a part of the heap. */
    public static long shareOf(long heap) {
        return (long) (heap * SHARE_OF_HEAP);
    }

    public long limit() {
        return limit;
    }

    /** The bytes held now. */
    public long held() {
        return held;
    }

    public Account accountFor(Holder holder) {
        return new Account(holder);
    }

    /** Brings the memory held within the limit. */
    public void enforce() {
        if (held > limit) {
            List<Account> idle =
                    accounts.stream().filter(account -> account.holder.isIdle()).toList();
            idle.forEach(account -> account.holder.release());
        }
        while (held > limit) {
            Collections.max(accounts, comparingLong((Account account) -> account.bytes))
                    .holder
                    .release();
        }
    }

    /** One holder's share. */
    public final class Account {
        private final Holder holder;
        private long bytes;

        private Account(Holder holder) {
            this.holder = holder;
        }

        public void set(long newBytes) {
            if (newBytes == 0) {
                accounts.remove(this);
            } else if (bytes == 0) {
                accounts.add(this);
            }
            held += newBytes - bytes;
            bytes = newBytes;
        }
    }
}
