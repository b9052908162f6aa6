package io.alluvium.internal.compaction.rewrite;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.memory.MemoryBudget.Loan;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.table.Table;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Rewriters on background threads, which end when they are idle. Each waits for its loan, so that memory stays bounded
 * however many pools share the budget.
 */
public final class RewriterPool implements StepRunner {
    private static final Outcome CUT_SHORT =
            new Outcome.Failed("Its clean-up failed too, so vacuum may have to delete its files.", null);

    private final Executor threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setNameFormat("rewriter-%d")
            .setDaemon(true)
            .build());
    private final MemoryBudget memory;
    private final LongConsumer progress;

    public RewriterPool(MemoryBudget memory) {
        this(memory, rows -> {});
    }

    /** @param progress told of each batch of rows that is read */
    public RewriterPool(MemoryBudget memory, LongConsumer progress) {
        this.memory = memory;
        this.progress = progress;
    }

    @Override
    public int capacity() {
        return memory.rewriters();
    }

    @Override
    public void start(Table table, Step step, BooleanSupplier cancelled, Consumer<Outcome> done) {
        threads.execute(() -> {
            // A full heap can strike again while the rewriter cleans up, and the planner waits for an outcome.
            Outcome outcome = CUT_SHORT;
            try (Loan loan = memory.lendToRewriter()) {
                outcome = new Rewriter(table, loan, cancelled, progress).rewrite(step);
            } catch (InterruptedException e) {
                outcome = Outcome.Failed.of(e, null);
            } finally {
                done.accept(outcome);
            }
        });
    }
}
