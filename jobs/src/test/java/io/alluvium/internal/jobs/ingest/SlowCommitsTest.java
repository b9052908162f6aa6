package io.alluvium.internal.jobs.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SlowCommitsTest {
    private Duration now = Duration.ZERO;

    private final SlowCommits commits = new SlowCommits(Duration.ofSeconds(60), true, new Ticker() {
        @Override
        public long read() {
            return now.toNanos();
        }
    });

    @Test
    void aQuietJobAndOneThatCommitsInTimeAreLeftAlone() {
        assertThat(after(3600)).isEmpty();
        for (int round = 0; round < 3; round++) {
            commits.read(false);
            assertThat(after(65)).isEmpty();
            commits.committed(round == 2);
        }
        assertThat(after(3600)).isEmpty();
    }

    @Test
    void aLateCommitIsToldOnceInAWhile() {
        commits.read(false);

        assertThat(after(75)).contains(Duration.ofSeconds(75));
        assertThat(after(1)).isEmpty();
        assertThat(after(600)).isPresent();
    }

    @Test
    void theEndOfTheInputDoesNotWaitForTheInterval() {
        commits.read(true);

        assertThat(after(11)).isPresent();
    }

    private Optional<Duration> after(int seconds) {
        now = now.plusSeconds(seconds);
        return commits.overdue();
    }
}
