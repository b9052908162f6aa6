package io.alluvium.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.kafka.LogHoles.Hole;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.RecordBatch;
import org.apache.kafka.common.record.SimpleRecord;

class LogHolesTest {
    @Property(seed = "5", tries = 200)
    void theFirstMissingOffsetOfARangeIsFoundAndDatedByTheMessageBefore(@ForAll long seed) {
        Random random = new Random(seed);
        // Compaction never removes the last message.
        NavigableSet<Long> kept = new TreeSet<>(Set.of(30L));
        LongStream.range(0, 30).filter(offset -> random.nextInt(8) > 0).forEach(kept::add);
        long from = random.nextInt(30);
        long to = from + 1 + random.nextInt(31 - (int) from);
        Optional<Hole> expected = LongStream.range(from, to)
                .filter(offset -> !kept.contains(offset))
                .mapToObj(offset -> new Hole(offset, kept.lower(offset) == null ? 0 : timeOf(kept.lower(offset))))
                .findFirst();

        assertThat(LogHoles.first(
                        offset -> kept.tailSet(offset).stream()
                                .limit(4)
                                .map(LogHolesTest::batch)
                                .toList(),
                        0,
                        from,
                        to))
                .isEqualTo(expected);
    }

    private static RecordBatch batch(long offset) {
        return MemoryRecords.withRecords(offset, Compression.NONE, new SimpleRecord(timeOf(offset), new byte[1]))
                .firstBatch();
    }

    private static long timeOf(long offset) {
        return 1000 + offset;
    }
}
