package io.alluvium.internal.it.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Pasted;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Spark does to a table's log, and what it makes of ours. */
class SparkLogIT {
    @TempDir
    Path parent;

    private Path folder;
    private String table;

    @BeforeEach
    void nameTable() {
        folder = parent.resolve("t");
        table = Spark.table(folder);
    }

    @Test
    void ourTransactionsOutliveSparksCheckpointAndSparkFollowsOurPointer() {
        Table ours = Tables.create(folder, Tables.IDS, "delta.checkpointInterval=2");
        Annotate.NOTES.commit(ours, attempt -> Notes.of("WRITE").transaction("alluvium.v1:p:offset:t:0", 42));

        Spark.sql("alter table " + table
                + " set tblproperties (delta.setTransactionRetentionDuration = 'interval 1 day')");

        assertThat(folder.resolve("_delta_log/._last_checkpoint.crc")).exists();
        assertThat(open().snapshot().transactions()).containsEntry("alluvium.v1:p:offset:t:0", 42L);
        Tables.append(ours, Tables.ids(0, 1));
        Tables.append(ours, Tables.ids(1, 2));
        assertThat(folder.resolve("_delta_log/._last_checkpoint.crc")).doesNotExist();
        int isBlindAppend = 11;
        assertThat(Spark.sql("describe history " + table + " limit 2"))
                .extracting(row -> row.get(isBlindAppend))
                .containsExactly(true, true);
    }

    @Test
    void aLoadThatSparksRestoreUndidIsLoadedAgain() throws IOException {
        load("a", 1);
        load("b", 2);
        Instant afterFirst = Instant.now().minusSeconds(3600).truncatedTo(ChronoUnit.SECONDS);
        Files.setLastModifiedTime(folder.resolve(DeltaLog.commitPath(0)), FileTime.from(afterFirst.minusSeconds(1)));

        Spark.sql("restore table " + table + " to timestamp as of '" + afterFirst + "'");
        // This commit hides the restore from whoever looks no further back than our last.
        Cli.run("config", folder, "compression=none").succeeded();
        load("a", 1);
        load("b", 2);
        assertThat(Tables.readIds(open())).containsExactly(1L, 2L);

        Spark.sql("restore table " + table + " to version as of 0");
        load("b", 2);
        load("b", 2);
        assertThat(Tables.readIds(open())).containsExactly(1L, 2L);
    }

    @Test
    void aLoadIdThatSparkHasExpiredStillCountsUnlessItWasUndone() throws IOException {
        load("a", 1);
        load("b", 2);
        Spark.sql("alter table " + table + " set tblproperties (delta.checkpointInterval = 1,"
                + " delta.setTransactionRetentionDuration = 'interval 1 millisecond')");
        assertThat(open().snapshot().transactions()).isEmpty();
        Cli.run("restore", folder, "--version", 0).succeeded();
        load("b", 2);
        load("a", 1);

        assertThat(Tables.readIds(open())).containsExactly(1L, 2L);
    }

    @Test
    void aVersionThatNeedsADroppedFeatureIsRestoredOnlyWithIt() throws IOException {
        Table ours = Tables.create(folder, Tables.IDS, "delta.enableDeletionVectors=true");
        Tables.append(ours, Tables.ids(0, 4));
        Cli.run("delete", folder, "--where", "id = 1").succeeded();
        Spark.sql("alter table " + table + " drop feature deletionVectors");
        assertThat(ours.snapshot().protocol().writerFeatures()).contains("checkpointProtection");
        Tables.append(ours, Tables.ids(9, 10));
        Cli.run("vacuum", folder).succeeded();

        Outcome refusal = Cli.run("restore", folder, "--version", 2).failed(1, "deletionVectors", "dropped");
        Pasted.runFrom(refusal.err());
        Cli.run("restore", folder, "--version", 2).succeeded();

        assertThat(Spark.column("select id from " + table)).containsExactlyInAnyOrder(0L, 2L, 3L);
    }

    @Test
    void statisticsAreReadFromACheckpointThatHasThemOnlyAsColumns() {
        Spark.sql("create table " + table + " using delta tblproperties (delta.checkpointInterval = 1,"
                + " delta.checkpoint.writeStatsAsJson = false, delta.checkpoint.writeStatsAsStruct = true)"
                + " as select id, cast(id as tinyint) b, 'x' s, 1.50 m, 0.5f f, date'2024-01-02' d, true y, x'01' z,"
                + " timestamp'2024-01-02 03:04:05.006007' t, timestamp_ntz'2024-01-02 03:04:05' n,"
                + " named_struct('a', id) r, array(1) l from range(3, 6, 1, 1)");
        Spark.sql("alter table " + table + " set tblproperties (a = 'b')");

        DataFile fromCommit = open().entry(0).orElseThrow().added().get(0);
        DataFile fromCheckpoint = open().snapshot().files().get(0);

        assertThat(Json.parse(fromCheckpoint.statistics())).isEqualTo(Json.parse(fromCommit.statistics()));
    }

    private void load(String id, long value) throws IOException {
        Path file = Files.writeString(parent.resolve(id + ".json"), "{\"id\":" + value + "}");
        Cli.run("load", folder, file, "--id", id).succeeded();
    }

    private Table open() {
        return Table.open(TableLocation.of(folder));
    }
}
