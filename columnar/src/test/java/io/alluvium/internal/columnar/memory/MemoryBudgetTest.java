package io.alluvium.internal.columnar.memory;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.memory.MemoryBudget.Loan;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final long MB = 1 << 20;

    private final MemoryBudget budget = new MemoryBudget(1600);

    @Test
    void withAllWorkAtItsMostCachesStillHaveAnEighth() throws InterruptedException {
        Loan cache = budget.lend(Use.CACHES);

        assertThat(cache.fill()).isEqualTo(200);
        assertThat(budget.lend(Use.BUFFERS).fill()).isEqualTo(640);
        assertThat(budget.lend(Use.FETCHES).fill()).isEqualTo(100);
        assertThat(budget.lendToRewriter().fill()).isEqualTo(400);

        assertThat(budget.held(Use.CACHES)).isEqualTo(200);
        assertThat(budget.held()).isLessThanOrEqualTo(budget.limit());
    }

    @Test
    void theNewestCachesGiveWayToWorkAndNoMoreThanItNeeds() {
        MemoryBudget large = new MemoryBudget(3000 * MB);
        List<Integer> dropped = new ArrayList<>();
        IntStream.range(0, 4)
                .forEach(number -> assertThat(
                                large.lendToCache(() -> dropped.add(number)).resize(400 * MB))
                        .isTrue());

        assertThat(large.lend(Use.BUFFERS).resize(700 * MB)).isTrue();

        assertThat(dropped).containsExactly(3, 2);
        assertThat(large.held()).isEqualTo(1500 * MB);
    }

    @Test
    void noCacheGivesWayToAnotherAndOneThatGaveWayCannotGrow() {
        Loan first = budget.lendToCache(() -> {});
        first.resize(150);

        assertThat(budget.lendToCache(() -> {}).resize(51)).isFalse();
        assertThat(budget.held()).isEqualTo(150);

        try (Loan buffers = budget.lend(Use.BUFFERS, 1500)) {
            assertThat(buffers.fill()).as("what the user gave").isEqualTo(1500);
        }
        assertThat(first.resize(1)).isFalse();
        assertThat(budget.held()).isZero();
    }

    @Test
    void aBusyWriterBorrowsFromIdleOnesButLeavesEachHalfItsShare() {
        List<Loan> writers =
                Stream.generate(() -> budget.lend(Use.BUFFERS)).limit(4).toList();

        assertThat(writers).extracting(Loan::fill).containsExactly(400L, 80L, 80L, 80L);

        writers.get(0).resize(0);
        assertThat(writers.get(3).room()).isEqualTo(400);
    }

    @Test
    void slotsPoolTheirHeapForRewritersAndEachWriterKeepsToItsOwn() throws InterruptedException {
        Stream.of("first", "first", "second").forEach(budget::join);
        assertThat(budget.part(Use.REWRITES)).as("with no writer").isEqualTo(1600);

        assertThat(budget.lend(Use.BUFFERS).room()).isEqualTo(640);
        assertThat(budget.lendToRewriter().room()).isEqualTo(800);
        assertThat(budget.lend(Use.CACHES).fill()).isEqualTo(400);

        budget.leave("first");
        assertThat(budget.held()).isEqualTo(400);
        budget.leave("first");
        assertThat(budget.held()).isZero();
    }

    @Test
    void copiesShareWhatWorkLeaves() {
        assertThat(budget.lend(Use.COPIES).room()).isEqualTo(400);
        budget.lend(Use.BUFFERS, 1044).fill();

        assertThat(budget.lend(Use.COPIES).resize(200)).isTrue();
        assertThat(budget.lend(Use.COPIES).room()).isEqualTo(100);
    }

    @Test
    void aRewriterWaitsRatherThanShareTooLittle() throws Exception {
        Loan first = budget.lendToRewriter();
        FutureTask<Loan> second = new FutureTask<>(budget::lendToRewriter);
        Thread thread = new Thread(second);
        thread.start();
        while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
            Thread.onSpinWait();
        }
        assertThat(second).isNotDone();

        first.close();

        assertThat(second.get(1, MINUTES).room()).isEqualTo(800);
    }

    @Test
    void threadsOfEveryUseStayWithinTheLimitAndAllEnd() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Loan writer = budget.lend(Use.BUFFERS)) {
            List<Callable<Long>> borrowers = IntStream.range(0, 10)
                    .<Callable<Long>>mapToObj(seed -> () -> mostHeldWhileBorrowing(seed))
                    .toList();
            for (Future<Long> most : threads.invokeAll(borrowers, 1, MINUTES)) {
                assertThat(most.get()).isBetween(1L, budget.limit());
            }
            assertThat(writer.room()).isEqualTo(640);
        } finally {
            threads.shutdownNow();
        }
        assertThat(budget.held()).isZero();
    }

    private long mostHeldWhileBorrowing(int seed) throws InterruptedException {
        Random random = new Random(seed);
        Use use = List.of(Use.BUFFERS, Use.REWRITES, Use.CACHES).get(seed % 3);
        long most = 0;
        for (int turn = 0; turn < 500; turn++) {
            try (Loan loan = use == Use.REWRITES ? budget.lendToRewriter() : budget.lend(use)) {
                loan.resize(random.nextInt(500));
                most = Math.max(most, budget.held());
            }
        }
        return most;
    }
}
