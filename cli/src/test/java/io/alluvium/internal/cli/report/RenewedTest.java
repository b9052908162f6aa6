package io.alluvium.internal.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.alluvium.internal.errors.AlluviumException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class RenewedTest {
    private final Queue<Runnable> started = new ArrayDeque<>();
    private Duration now = Duration.ZERO;
    private int checks;
    private boolean failing;

    private final Renewed<Integer> renewed = new Renewed<>(this::check, started::add, new Ticker() {
        @Override
        public long read() {
            return now.toNanos();
        }
    });

    @Test
    void aCheckThatHangsIsStartedOnceAndItsPredecessorRunsOut() throws InterruptedException {
        assertThat(after(0)).isEqualTo(new Renewed.Awaited<>(Duration.ZERO));
        started.remove().run();

        assertThat(after(2)).isEqualTo(new Renewed.Known<>(1));
        assertThat(after(6)).isEqualTo(new Renewed.Awaited<>(Duration.ofSeconds(6)));
        assertThat(started).hasSize(1);
    }

    @Test
    void whatWasKnownAnHourAgoIsNotGivenWhileItIsCheckedAgain() throws InterruptedException {
        after(0);
        started.remove().run();

        assertThat(after(3600)).isEqualTo(new Renewed.Awaited<>(Duration.ZERO));
    }

    @Test
    void slowChecksTakeAFifthOfTheTimeAndAFailureIsRetriedSoon() throws InterruptedException {
        for (int second = 0; second < 500; second++) {
            after(1);
            if (!started.isEmpty()) {
                now = now.plusSeconds(10);
                second += 10;
                started.remove().run();
            }
        }
        assertThat(checks).isBetween(10, 12);

        failing = true;
        after(100);
        started.remove().run();
        assertThat(after(1))
                .isInstanceOfSatisfying(
                        Renewed.Failed.class,
                        failed -> assertThat(failed.message()).isEqualTo("Gone."));
        assertThat(started).hasSize(1);
    }

    private int check() {
        if (failing) {
            throw new AlluviumException("Gone.");
        }
        return ++checks;
    }

    private Renewed.Outcome<Integer> after(int seconds) throws InterruptedException {
        now = now.plusSeconds(seconds);
        return renewed.get(Duration.ZERO);
    }
}
