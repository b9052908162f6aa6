package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RunIndexTest {
    private static final StructType KEY = StructType.of(nullable("id", LONG));
    private static final long[] STARTS = {Long.MIN_VALUE, -100, 1L << 40, Long.MAX_VALUE - 199};

    private final Random random = new Random(3);

    @Test
    void itFindsEveryKeyWhetherTheKeysOrTheRunsAreMany() {
        Multiset<Class<?>> kinds = HashMultiset.create();
        for (int round = 0; round < 400; round++) {
            List<Long> stored = round % 2 == 0 ? someKeys(STARTS) : someKeys(STARTS[random.nextInt(STARTS.length)]);
            List<Long> sought = someKeys(STARTS);
            RunIndex runs = new RunIndex(0);
            runs.append(rows(stored));
            NumberIndex.Part index = runs.finish().orElseThrow();
            kinds.add(index.getClass());
            Matches matches = new Matches();

            index.find(ChangedKeys.of(new KeyColumns(KEY, null), rows(sought), new int[sought.size()]), matches);

            assertThat(IntStream.range(0, matches.size())
                            .mapToObj(match -> List.of(matches.key(match), matches.position(match))))
                    .containsExactlyInAnyOrderElementsOf(sought.stream()
                            .filter(stored::contains)
                            .map(key -> List.of(sought.indexOf(key), stored.indexOf(key)))
                            .toList());
        }
        assertThat(kinds.count(RunIndex.class)).isGreaterThan(100);
        assertThat(kinds.count(DenseIndex.class)).isGreaterThan(100);
    }

    @Test
    void itRefusesAKeyThatIsStoredTwice() {
        for (long other : new long[] {1, 1L << 50}) {
            RunIndex index = new RunIndex(0);
            index.append(rows(List.of(7L, 8L, 9L, other, 9L)));

            assertThat(index.finish()).isEmpty();
        }
    }

    private List<Long> someKeys(long... starts) {
        int oneIn = 1 << random.nextInt(9);
        List<Long> keys = new ArrayList<>(LongStream.of(starts)
                .flatMap(start -> LongStream.rangeClosed(start, start + 199))
                .filter(key -> random.nextInt(oneIn) == 0)
                .boxed()
                .toList());
        Collections.shuffle(keys.subList(0, random.nextInt(keys.size() + 1)), random);
        return keys;
    }

    private static StructVector rows(List<Long> keys) {
        StructVector rows = new StructVector(KEY);
        keys.forEach(key -> Values.append(rows, List.of(key)));
        return rows;
    }
}
