package io.alluvium.internal.table.write;

import static java.util.Comparator.comparingLong;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.memory.MemoryBudget.Loan;
import io.alluvium.internal.columnar.memory.Use;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of one thread's writers, which share a loan. When that has no more room, buffers first give up memory
 * that holds no rows, and then the largest is written early.
 */
public final class BufferPool implements AutoCloseable {
    private final Loan loan;
    private final Set<Account> accounts = new LinkedHashSet<>();
    private long held;

    /** Memory that can be given back. */
    public interface Holder {
        /** Whether it holds no rows, so that giving it back costs nothing. */
        boolean isIdle();

        /** Writes out any rows, frees the memory, and reports that to its account. */
        void release();
    }

    public BufferPool(Loan loan) {
        this.loan = loan;
    }

    /** For new rows. With no bytes given by the user, it shares the budget's part for buffers with other writers. */
    public BufferPool(MemoryBudget budget, @Nullable Long bytes) {
        this(bytes == null ? budget.lend(Use.BUFFERS) : budget.lend(Use.BUFFERS, bytes));
    }

    /** Within memory that the caller has borrowed already. */
    public BufferPool(long bytes) {
        this(new MemoryBudget(0), bytes);
    }

    public long limit() {
        return loan.room();
    }

    public long held() {
        return held;
    }

    public Account accountFor(Holder holder) {
        return new Account(holder);
    }

    /** Brings the memory held within the limit, which falls when other writers come. */
    public void enforce() {
        if (!loan.resize(held)) {
            List<Account> idle =
                    accounts.stream().filter(account -> account.holder.isIdle()).toList();
            idle.forEach(account -> account.holder.release());
            while (held > 0 && !loan.resize(held)) {
                Collections.max(accounts, comparingLong((Account account) -> account.bytes))
                        .holder
                        .release();
            }
        }
    }

    @Override
    public void close() {
        loan.close();
    }

    /** One holder's share. */
    public final class Account {
        private final Holder holder;
        private long bytes;

        private Account(Holder holder) {
            this.holder = holder;
        }

        /** If that is more than before, any holder may be told to release its memory, this one too. */
        public void hold(long newBytes) {
            long growth = newBytes - bytes;
            held += growth;
            bytes = newBytes;
            if (growth > 0) {
                accounts.add(this);
                enforce();
            }
        }

        public void clear() {
            accounts.remove(this);
            hold(0);
            loan.resize(held);
        }
    }
}
