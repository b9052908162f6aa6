package io.alluvium.internal.columnar.parquet;

import static io.alluvium.internal.columnar.parquet.BytesDictionary.MULTIPLIER;
import static io.alluvium.internal.columnar.parquet.BytesDictionary.mix;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.encoding.DictionaryBuilder;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import org.junit.jupiter.api.Test;

class BytesDictionaryTest {
    private static final int[] OFFSETS = {0, 16, 32};

    private final BytesDictionary dictionary = new BytesDictionary(new DictionaryBuilder());

    @Test
    void twoValuesWithOneKeyAreNotTakenForOne() {
        byte[] data = new byte[32];
        long seed = OFFSETS[1] * MULTIPLIER;
        LittleEndian.putLong(data, 16, 1);
        LittleEndian.putLong(data, 24, mix(seed) ^ mix(seed ^ 1));
        assertThat(BytesDictionary.key(data, 16, 16)).isEqualTo(BytesDictionary.key(data, 0, 16));

        dictionary.reset(2);
        assertThat(dictionary.add(data, OFFSETS, 0, 2)).isFalse();

        dictionary.reset(2);
        assertThat(dictionary.add(new byte[32], OFFSETS, 0, 2)).isTrue();
    }

    @Test
    void aValueLargerThanAnyDictionaryIsNotCopied() {
        byte[] data = new byte[SegmentEncoder.MAX_DICTIONARY_BYTES];
        dictionary.reset(1);
        assertThat(dictionary.add(data, new int[] {0, data.length}, 0, 1)).isFalse();
        assertThat(dictionary.retainedBytes()).isLessThan(data.length / 100);
    }
}
