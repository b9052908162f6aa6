package io.alluvium.internal.jobs.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.MoreCollectors;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartsTest {
    private Pouring pouring;
    private MemoryCluster cluster;
    private MemoryLog log;

    @BeforeEach
    void createTopic(@TempDir Path folder) {
        pouring = new Pouring(folder);
        cluster = pouring.cluster();
        log = cluster.create("t", 1);
    }

    @Test
    void aStartHoldsForTheFirstRunAlone() throws Exception {
        Tables.create(pouring.table().location(), TableDefinition.of(Tables.IDS));
        log.addIds(3);
        pouring.submit("--start=latest");
        log.addIds(2);

        pouring.catchUp("--start=earliest");

        assertThat(Tables.readIds(pouring.table())).containsExactly(3L, 4L);
        assertThat(pouring.notices())
                .singleElement()
                .asString()
                .contains("--start is ignored", "alluvium reset-offsets moves them");
    }

    @Test
    void aTimeAfterEveryMessageIsTheEndAndOneBeforeThemTheStart() throws Exception {
        Tables.create(pouring.table().location(), TableDefinition.of(Tables.IDS));
        log.addIds(3);

        pouring.submit("--start=9999-01-01");
        pouring.submit("--start=2001-01-01", "--name=backfill");

        assertThat(pouring.reading().next("t")).containsExactly(3L);
        assertThat(new Reading(pouring.table(), "backfill", cluster).next("t")).containsExactly(0L);
    }

    @Test
    void latestIsRememberedWhileThereIsNoTableToHoldIt() throws Exception {
        log.addIds(3);
        pouring.submit("--start=latest");
        assertThat(pouring.table().exists()).isFalse();
        log.addIds(1);
        cluster.grow("t", 2);
        cluster.log("t", 1).add("{\"id\":100}");

        pouring.catchUp("--start=latest");

        assertThat(Tables.readIds(pouring.table())).containsExactly(3L, 100L);
        assertThat(pouring.notices()).anyMatch(notice -> notice.contains("where --start latest first began"));
    }

    @Test
    void whatIsRememberedDoesNotApplyToARecreatedTopic() throws Exception {
        log.addIds(3);
        pouring.submit("--start=latest");
        cluster.create("t", 1).addIds(4);

        pouring.catchUp("--start=latest");

        assertThat(Tables.readIds(pouring.table())).containsExactly(0L, 1L, 2L, 3L);
    }

    @Test
    void aTopicThatAPatternFindsLaterIsReadFromItsFirstMessage() throws Exception {
        String[] flags = {"--topic-pattern=.*", "--table=@/{topic}", "--start=latest"};
        log.addIds(3);
        pouring.submit(flags);
        log.addIds(1);
        cluster.create("u", 1).addIds(2);

        pouring.catchUp(flags);

        assertThat(Tables.readIds(pouring.table("t"))).containsExactly(3L);
        assertThat(Tables.readIds(pouring.table("u"))).containsExactly(0L, 1L);
    }

    @Test
    void aNewPartitionOfAKnownTopicIsReadWholeWhateverTheStart() throws Exception {
        log.addIds(1);
        pouring.catchUp();
        cluster.grow("t", 2);
        cluster.log("t", 1).addIds(2);

        pouring.catchUp("--start=latest");

        assertThat(pouring.rows()).hasSize(3);
    }

    @Test
    void aDamagedMemoryIsRefusedAndATimeTakesItsPlace() throws Exception {
        log.addIds(2);
        pouring.submit("--start=latest");
        Path file;
        try (Stream<Path> files = Files.list(Path.of(pouring.table().location().uri()))) {
            file = files.collect(MoreCollectors.onlyElement());
        }

        Files.writeString(file, "{\"format\":2}");
        assertThatThrownBy(() -> pouring.submit("--start=latest")).hasMessageContaining("newer Alluvium");
        Files.writeString(file, "{\"format\":1}");
        assertThatThrownBy(() -> pouring.submit("--start=latest"))
                .hasMessageContaining("is damaged. Delete it, and give --start the time");

        Files.delete(file);
        pouring.catchUp("--start=2001-01-01");
        assertThat(pouring.rows()).hasSize(2);
    }
}
