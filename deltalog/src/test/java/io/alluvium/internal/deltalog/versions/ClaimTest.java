package io.alluvium.internal.deltalog.versions;

import static io.alluvium.internal.deltalog.versions.Logs.latest;
import static io.alluvium.internal.storage.testing.FaultyStorage.Call.CREATE_IF_ABSENT;
import static io.alluvium.internal.storage.testing.FaultyStorage.Call.STAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.deltalog.CommitOutcomeUnknownException;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClaimTest {
    @TempDir
    Path folder;

    private Logs logs;
    private DeltaLog log;
    private NextVersion next;

    @BeforeEach
    void prepareCommit() throws IOException {
        logs = new Logs(folder);
        log = logs.open();
        next = logs.prepare(log, List.of(Logs.file()), List.of());
    }

    @Test
    void aClaimIsOneConditionalWriteThatIsReadBack() {
        assertThat(logs.calls(() -> log.claim(next)))
                .containsExactly("CREATE_IF_ABSENT 1.json", "STAT 1.json", "READ 1.json");
        assertThat(logs.calls(() -> latest(log))).containsExactly("STAT 2.json", "STAT 1.json");
    }

    @Test
    void aRivalThatCameFirstKeepsItsVersion() {
        List<DataFile> theirs = logs.add(logs.open(), 1);

        assertThat(log.claim(next)).isEmpty();
        assertThat(latest(log).files()).isEqualTo(theirs);
    }

    @Test
    void aWriteThatLandsAndIsReportedAsFailedHasWon() {
        logs.faults.failAfter(CREATE_IF_ABSENT, ".json", 1);

        assertThat(log.claim(next)).isPresent();
    }

    @Test
    void anEntryThatIsOverwrittenAtOnceHasLost() {
        logs.faults.after(CREATE_IF_ABSENT, ".json", 1, () -> logs.overwrite(1));

        assertThat(log.claim(next)).isEmpty();
    }

    @Test
    void aRefusalIsCertainOnlyIfTheVersionIsSeenToBeFree() {
        logs.faults.before(CREATE_IF_ABSENT, ".json", 100, () -> {
            throw new AlluviumException("the disk is full");
        });
        assertThatThrownBy(() -> log.claim(next))
                .isExactlyInstanceOf(AlluviumException.class)
                .hasMessage("the disk is full");

        logs.faults.fail(STAT, ".json", 1);
        assertThatThrownBy(() -> log.claim(next))
                .isInstanceOfSatisfying(
                        CommitOutcomeUnknownException.class,
                        unknown -> assertThat(unknown.problem().passes()).isTrue())
                .hasMessageContainingAll("version 1", "may or may not be committed", "'alluvium history' shows which");
    }

    @Test
    void aCommitThatIsOverwrittenLaterIsReportedOnce() throws IOException {
        log.claim(next);
        logs.overwrite(1);

        assertThat(log.takeOverwritten(true)).hasValue(1);
        assertThat(log.takeOverwritten(true)).isEmpty();
    }
}
