package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Pasted;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Spark does to a table behind a pipeline's back. */
class OtherEnginesIT {
    @TempDir
    Path folder;

    @Test
    void aRestoreStopsTheJobAndEitherOfferedOffsetGoesOn() throws IOException {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 100);
        flow.catchUp().succeeded();
        String restore =
                "RESTORE TABLE " + Spark.table(flow.table()) + " TO VERSION AS OF " + Tables.version(flow.table());
        flow.produce(100, 200);
        try (Running job = flow.follow("--compaction", "off")) {
            flow.awaitRows(job, 200);
            Spark.sql(restore);
            job.finish().failed(1, "RESTORE", "--to 0=100", "--to 0=200");
        }

        Pasted.runFrom(flow.catchUp().failed(1, "RESTORE").err());
        flow.catchUp().succeeded();
        flow.assertOnceEach(200);

        Spark.sql(restore);
        String offers = flow.catchUp().failed(1, "RESTORE").err();
        Pasted.runFrom(offers.substring(offers.indexOf("To leave them out")));
        flow.catchUp().succeeded();
        flow.assertOnceEach(100);
    }

    @Test
    void offsetsThatHaveExpiredStopTheJobUntilTheyArePutBack() throws IOException {
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 10);
        flow.catchUp().succeeded();
        Spark.sql("ALTER TABLE " + Spark.table(flow.table()) + " SET TBLPROPERTIES ('delta.checkpointInterval' = '1',"
                + " 'delta.setTransactionRetentionDuration' = 'interval 1 millisecond')");
        Spark.sql("ALTER TABLE " + Spark.table(flow.table())
                + " UNSET TBLPROPERTIES ('delta.setTransactionRetentionDuration')");
        flow.produce(10, 20);

        Outcome stop = flow.catchUp("--start", "latest").failed(1, "vanished", "--to 0=5,1=5");
        flow.reset("--to", "0=5").failed(2, "partition 1 has vanished");
        Pasted.runFrom(stop.err());
        flow.catchUp().succeeded();

        flow.assertOnceEach(20);
    }

    @Test
    void theMessagesOfACommitThatWasOverwrittenAreReadAgain() throws IOException {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 10);
        try (Running job = flow.follow("--compaction", "off")) {
            flow.awaitRows(job, 10);
            flow.produce(10, 20);
            flow.awaitRows(job, 20);
            // As a log store does that checks for a version first, and puts it without a condition.
            Files.move(
                    Files.writeString(folder.resolve("rival"), "{\"commitInfo\":{\"operation\":\"WRITE\"}}\n"),
                    flow.table().resolve(DeltaLog.commitPath(Tables.version(flow.table()))),
                    StandardCopyOption.ATOMIC_MOVE);

            job.untilPrinted("read again");
            flow.awaitRows(job, 20);
            assertThat(job.stop().succeeded().err()).contains("overwritten");
        }
        flow.assertOnceEach(20);
    }
}
