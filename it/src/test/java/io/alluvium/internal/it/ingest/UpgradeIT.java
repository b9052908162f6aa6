package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.commit.Annotate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table that the first release has ingested 7 messages into, of which the last is a dead letter. */
class UpgradeIT {
    private static final String PIPELINE = "alluvium.v1:default:";
    private static final long FIRST_RELEASE_EPOCH = 1798213905113L;

    @TempDir
    Path folder;

    @Test
    void theTableCarriesOnWholeAndTheFirstCommitFencesTheOldJob() throws Exception {
        Path stored = Path.of(getClass().getResource("/stored/tables-1").toURI());
        try (Stream<Path> paths = Files.walk(stored).skip(1)) {
            for (Path path : paths.toList()) {
                Files.copy(path, folder.resolve(stored.relativize(path)));
            }
        }
        Path orders = folder.resolve("orders");
        Table table = Table.open(TableLocation.of(orders));
        Kafka.createTopic("orders", 1);
        Kafka.send(
                "orders",
                LongStream.of(0, 1, 2, 3, 4, 5, -6, 7, -8, 9)
                        .mapToObj(UpgradeIT::order)
                        .toArray(String[]::new));
        // The cluster that the first release read is gone, so this one stands in for it.
        try (KafkaCluster cluster = new KafkaCluster(KafkaConnection.to(Kafka.brokers()))) {
            String identity = cluster.topic("orders").identity();
            Annotate.NOTES.commit(table, attempt -> Notes.NONE.property(PIPELINE + "source:orders", identity));
        }

        Json.catchUp("orders", orders).succeeded();

        assertThat(Tables.sorted(orders, "id")).containsExactly(0, 1, 2, 3, 4, 5, 7, 9);
        assertThat(Tables.sorted(folder.resolve("orders_dead_letters"), "offset"))
                .containsExactly(6, 8);
        // The first release stops at a higher epoch of this name, and refuses a table with any other format number.
        Map<String, Long> transactions = table.snapshot().transactions();
        assertThat(transactions.get(PIPELINE + "epoch")).isGreaterThan(FIRST_RELEASE_EPOCH);
        assertThat(transactions).containsEntry(PIPELINE + "offset:orders:0", 10L);
        assertThat(transactions.keySet()).noneMatch(name -> name.matches("alluvium\\.v(?!1:)\\d+:.*"));
    }

    private static String order(long id) {
        return "{\"id\":" + id + ",\"at\":\"2026-03-01T10:00:00Z\"}";
    }
}
