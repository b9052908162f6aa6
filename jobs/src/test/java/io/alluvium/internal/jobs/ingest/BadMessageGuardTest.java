package io.alluvium.internal.jobs.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.pipeline.Pipeline.BadMessages;
import java.util.BitSet;
import java.util.Collections;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.kafka.clients.consumer.ConsumerRecord;

class BadMessageGuardTest {
    private static final int MESSAGES = 4000;

    @Property(seed = "11", tries = 200)
    void itStopsExactlyWhenSomeThousandInARowHoldTooManyHoweverTheyAreBatched(
            @ForAll long seed, @ForAll @IntRange(max = 100) int percent) {
        Random random = new Random(seed);
        BitSet bad = new BitSet();
        // Near the limit, where the window's edges decide.
        IntStream.range(0, MESSAGES).forEach(index -> bad.set(index, random.nextInt(100) < percent - 2));
        boolean floods = IntStream.rangeClosed(0, MESSAGES - 1000)
                .anyMatch(from -> bad.get(from, from + 1000).cardinality() > 10 * percent);

        assertThat(stops(bad, percent, random)).isEqualTo(floods);
    }

    private static boolean stops(BitSet bad, int percent, Random random) {
        BadMessageGuard guard = new BadMessageGuard(new BadMessages(null, percent), false);
        try {
            for (int from = 0; from < MESSAGES; ) {
                int size = Math.min(MESSAGES - from, random.nextInt(1500));
                SortedMap<Integer, Problem> faults = new TreeMap<>();
                bad.get(from, from + size).stream().forEach(index -> faults.put(index, Problem.of("Bad.")));
                guard.check(Collections.nCopies(size, new ConsumerRecord<>("t", 0, 0, "", "")), faults);
                from += size;
            }
            return false;
        } catch (AlluviumException e) {
            return true;
        }
    }
}
