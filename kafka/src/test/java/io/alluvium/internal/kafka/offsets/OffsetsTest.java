package io.alluvium.internal.kafka.offsets;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.progress.Progress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tells a partition whose offset has expired from one that is new. */
class OffsetsTest {
    private static final Topic TOPIC = new Topic("t", "cluster/id", 4);

    @TempDir
    Path folder;

    @Test
    void aQuietPartitionsOffsetCanVanishAlone() {
        assertThat(vanished(3, 0, 1)).containsExactly(2);
    }

    @Test
    void partitionsPastTheCountAreNew() {
        assertThat(vanished(2, 0, 1)).isEmpty();
    }

    @Test
    void withoutACountAnOffsetBelowAnotherHasVanished() {
        assertThat(vanished(0, 2)).containsExactly(0, 1);
    }

    @Test
    void withoutACountOrAnyOffsetAllHaveVanished() {
        assertThat(vanished(0)).containsExactly(0, 1, 2, 3);
    }

    private List<Integer> vanished(int count, int... left) {
        Table table = Table.open(TableLocation.of(folder));
        Annotate.NOTES.commit(table, TableDefinition.of(DeadLetters.SCHEMA), attempt -> {
            Progress progress = new Progress(attempt.snapshot(), "p");
            return Notes.of("TEST")
                    .and(progress.setIdentity(TOPIC.name(), TOPIC.identity()))
                    .and(progress.setInputCount(TOPIC.name(), count))
                    .and(Notes.all(
                            IntStream.of(left).mapToObj(partition -> progress.setPosition("t:" + partition, 5))));
        });
        return new Offsets(new Progress(table.snapshot(), "p"))
                .vanished(TOPIC).stream().map(TopicPartition::partition).toList();
    }
}
