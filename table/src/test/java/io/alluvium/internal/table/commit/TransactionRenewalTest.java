package io.alluvium.internal.table.commit;

import static io.alluvium.internal.table.testing.Tables.IDS;
import static io.alluvium.internal.table.testing.Tables.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.deltalog.Transaction;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionRenewalTest {
    @TempDir
    Path folder;

    private final ManualClock clock = new ManualClock();
    private Table table;

    @BeforeEach
    void createTable() {
        table = Table.open(TableLocation.of(folder), clock);
        Alter.define(table, TableDefinition.of(IDS));
    }

    @Test
    void aCheckpointKeepsEveryEnginesDates() throws IOException {
        Files.writeString(
                folder.resolve(DeltaLog.commitPath(1)),
                "{\"txn\":{\"appId\":\"stream\",\"version\":3,\"lastUpdated\":17}}");
        table.checkpoint(Annotate.NOTES
                .commit(table, attempt -> Notes.of("WRITE").transaction("alluvium.a", 5))
                .snapshot());
        Files.delete(folder.resolve(DeltaLog.commitPath(1)));

        assertThat(stored())
                .isEqualTo(Map.of("stream", new Transaction(3, 17L), "alluvium.a", new Transaction(5, clock.millis())));
    }

    @Test
    void theNextCommitDatesThoseOfOursThatHaveNoDate() throws IOException {
        Files.writeString(
                folder.resolve(DeltaLog.commitPath(1)),
                "{\"txn\":{\"appId\":\"alluvium.a\",\"version\":3}}\n{\"txn\":{\"appId\":\"stream\",\"version\":4}}");

        Tables.append(table, ids(0, 1));

        assertThat(stored())
                .isEqualTo(
                        Map.of("stream", new Transaction(4, null), "alluvium.a", new Transaction(3, clock.millis())));
    }

    @Test
    void anyCommitRenewsAQuietTransactionHalfwayToItsExpiry() {
        Tables.set(table, "delta.setTransactionRetentionDuration=interval 4 hours");
        Annotate.NOTES.commit(table, attempt -> Notes.of("WRITE").transaction("alluvium.quiet", 5));
        long written = clock.millis();
        clock.advance(Duration.ofHours(1));
        Tables.append(table, ids(0, 1));
        assertThat(stored()).containsEntry("alluvium.quiet", new Transaction(5, written));

        clock.advance(Duration.ofHours(2));
        long version = Annotate.NOTES
                .commit(table, attempt -> Notes.of("WRITE").transaction("alluvium.busy", 9))
                .version();

        assertThat(stored()).containsEntry("alluvium.quiet", new Transaction(5, clock.millis()));
        assertThat(table.entry(version).orElseThrow().transactions()).containsOnlyKeys("alluvium.busy");
        assertThat(folder.resolve(DeltaLog.commitPath(version)))
                .content()
                .contains("\"alluvium.renewed.v1\":[\"alluvium.quiet\"]");
    }

    @Test
    void anIdleWriterCommitsOnlyWhenARenewalIsDue() {
        Annotate.NOTES.commit(table, attempt -> Notes.of("WRITE").transaction("alluvium.quiet", 5));
        clock.advance(Duration.ofDays(100));
        Annotate.renewTransactions(table.snapshot());
        Tables.set(table, "delta.setTransactionRetentionDuration=4h");
        Annotate.renewTransactions(table.snapshot());
        assertThat(table.snapshot().version()).isEqualTo(2);

        clock.advance(Duration.ofHours(3));
        Annotate.renewTransactions(table.snapshot());

        assertThat(stored()).containsEntry("alluvium.quiet", new Transaction(5, clock.millis()));
    }

    private Map<String, Transaction> stored() {
        return Table.open(table.location()).snapshot().state().transactions();
    }
}
