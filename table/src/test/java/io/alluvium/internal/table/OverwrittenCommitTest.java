package io.alluvium.internal.table;

import static io.alluvium.internal.table.testing.Tables.IDS;
import static io.alluvium.internal.table.testing.Tables.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OverwrittenCommitTest {
    @TempDir
    Path folder;

    private final ManualClock clock = new ManualClock();
    private FaultyStorage faults;
    private Table table;

    @BeforeEach
    void createTable() {
        faults = FaultyStorage.at(folder);
        table = Table.open(faults.location(), clock);
        Alter.define(table, TableDefinition.of(IDS));
    }

    @Test
    void aCommitThatIsOverwrittenAtOnceIsMadeAgain() {
        faults.after(Call.CREATE_IF_ABSENT, ".json", 1, () -> overwrite(1));

        assertThat(Tables.append(table, ids(0, 2)).version()).isEqualTo(2);
        assertThat(Tables.readIds(reopen())).containsExactly(0L, 1L);
    }

    @Test
    void theNextCommitOfAWriterWhoseLastIsLostFailsOnce() throws IOException {
        Tables.append(table, ids(0, 1));
        overwrite(1);

        assertThatThrownBy(() -> Tables.append(table, ids(1, 2)))
                .isInstanceOf(CommitOverwrittenException.class)
                .hasMessageContaining("overwritten version 1");
        Tables.append(table, ids(2, 3));
        assertThat(Tables.readIds(reopen())).containsExactly(2L);
    }

    @Test
    void aLossBeneathLaterCommitsIsFoundWithinAMinuteAndStopsEveryWriter() throws IOException {
        Tables.append(table, ids(0, 1));
        Tables.append(table, ids(1, 2));
        overwrite(1);
        clock.advance(Duration.ofMinutes(1));

        assertThat(table.snapshot().liveRows()).isOne();
        assertThatThrownBy(table::confirmCommits).isInstanceOf(CommitOverwrittenException.class);
        assertThatThrownBy(() -> Tables.set(reopen(), "compression=none"))
                .hasMessageEndingWith("alluvium restore " + folder + " --version 1");
    }

    @Test
    void aWriterThatEndsLooksAgainAtItsCommits() throws IOException {
        Tables.append(table, ids(0, 1));
        table.confirmAllCommits();
        overwrite(1);

        assertThatThrownBy(table::confirmAllCommits).isInstanceOf(CommitOverwrittenException.class);
    }

    @Test
    void noCheckpointHidesTheCommitThatTookTheirPlace() throws IOException {
        LongStream.range(1, 10).forEach(id -> Tables.append(table, ids(id, id + 1)));
        overwrite(7);

        Tables.append(table, ids(10, 11));

        assertThat(table.log().list().checkpoints()).isEmpty();
        assertThatThrownBy(table::confirmCommits).hasMessageContaining("overwritten version 7");
    }

    @Test
    void aCommitThatWasOnlyTouchedIsNotLost() throws IOException {
        Tables.append(table, ids(0, 1));
        Files.setLastModifiedTime(folder.resolve(DeltaLog.commitPath(1)), FileTime.fromMillis(0));

        assertThat(Tables.append(table, ids(1, 2)).liveRows()).isEqualTo(2);
    }

    @Test
    void theFirstFormOfTheChainIsRead() throws IOException {
        overwrite(1);
        Files.writeString(
                folder.resolve(DeltaLog.commitPath(2)),
                "{\"commitInfo\":{\"txnId\":\"c\",\"alluvium.previous.v1\":\"lost\"}}");

        assertThatThrownBy(reopen().snapshot()::checkWritable).hasMessageContaining("overwrote version 1");
    }

    private void overwrite(long version) throws IOException {
        Files.writeString(
                folder.resolve(DeltaLog.commitPath(version)),
                "{\"commitInfo\":{\"operation\":\"WRITE\",\"engineInfo\":\"Apache-Spark\",\"txnId\":\"b\"}}\n");
    }

    private Table reopen() {
        return Table.open(TableLocation.of(folder));
    }
}
