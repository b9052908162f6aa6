package io.alluvium.internal.jobs.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.jobs.decode.Decoding;
import io.alluvium.internal.jobs.ingest.Pouring;
import io.alluvium.internal.jobs.pipeline.DecodingOptions;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** A constraint has made letters of the messages with a negative id, and is dropped. */
class ReplayTest {
    private Pouring pouring;

    @BeforeEach
    void ingest(@TempDir Path folder) throws Exception {
        pouring = new Pouring(folder);
        pouring.cluster().create("t", 1).add("{\"id\":1}", "{\"id\":-1}", "not json", "{\"id\":-2}");
        pouring.catchUp("--set=delta.constraints.positive=id > 0");
        Tables.set(pouring.table(), "delta.constraints.positive=");
    }

    @Test
    void eachGoodLetterBecomesARowOnceAndABadOneStaysWithItsReason() {
        ReplayTally first = replay(false, UnaryOperator.identity());
        ReplayTally second = replay(false, UnaryOperator.identity());

        assertThat(List.of(first.replayed(), first.rows(), first.kept(), second.replayed()))
                .containsExactly(2L, 2L, 1L, 0L);
        assertThat(first.reasons()).singleElement().asString().startsWith("topic t, partition 0, offset 2: ");
        assertThat(Tables.readIds(pouring.table())).containsExactly(-2L, -1L, 1L);
        assertThat(pouring.letters()).isEqualTo(1);
    }

    @Test
    void aDryRunCountsAndChangesNothing() {
        long version = pouring.table().snapshot().version();

        assertThat(replay(true, UnaryOperator.identity()).rows()).isEqualTo(2);

        assertThat(pouring.table().snapshot().version()).isEqualTo(version);
        assertThat(pouring.letters()).isEqualTo(3);
    }

    @Test
    void anOptionOverridesWhatIngestRemembered() {
        ReplayTally tally = replay(false, CommandLine.populateCommand(new DecodingOptions(), "--where=id = -2")::over);

        assertThat(tally.replayed()).isEqualTo(2);
        assertThat(Tables.readIds(pouring.table())).containsExactly(-2L, 1L);
    }

    @Test
    void aMessageThatWasReadTwiceIsReplayedOnce() throws Exception {
        Tables.set(pouring.table(), "delta.constraints.positive=id > 0");
        new Reading(pouring.table(), "default", pouring.cluster())
                .reset(null, "0=1")
                .commit(false);
        pouring.catchUp();
        Tables.set(pouring.table(), "delta.constraints.positive=");

        replay(false, UnaryOperator.identity());

        assertThat(Tables.readIds(pouring.table())).containsExactly(-2L, -1L, 1L);
    }

    @Test
    void ofTwoReplaysAtOnceOneCommits() {
        AtomicBoolean raced = new AtomicBoolean();

        assertThatThrownBy(() -> replay(false, decoding -> {
                    if (!raced.getAndSet(true)) {
                        replay(false, UnaryOperator.identity());
                    }
                    return decoding;
                }))
                .isInstanceOf(CommitConflictException.class)
                .hasMessageContaining("Another replay");

        assertThat(Tables.readIds(pouring.table())).containsExactly(-2L, -1L, 1L);
    }

    private ReplayTally replay(boolean dryRun, UnaryOperator<Decoding> overrides) {
        return new Replay(pouring.table(), overrides, brokers -> fail("A table without a key needs no Kafka"), dryRun)
                .run();
    }
}
