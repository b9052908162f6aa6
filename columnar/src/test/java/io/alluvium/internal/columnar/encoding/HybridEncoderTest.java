package io.alluvium.internal.columnar.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.junit.jupiter.api.Test;

class HybridEncoderTest {
    @Property(seed = "21", tries = 500)
    void parquetReadsRunsAndPackedValuesOfEveryWidth(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = HybridEncoder.MOST_BITS) int bits) throws IOException {
        Random random = new Random(seed);
        int[] values = new int[1 + random.nextInt(600)];
        for (int from = 0, to; from < values.length; from = to) {
            to = Math.min(values.length, from + 1 + (random.nextInt(12) == 0 ? random.nextInt(70) : 0));
            Arrays.fill(values, from, to, random.nextInt(1 << bits));
        }
        int first = random.nextInt(values.length);
        ByteOutput output = new ByteOutput();

        HybridEncoder.encode(values, first, values.length, bits, output);

        ByteArrayInputStream bytes = new ByteArrayInputStream(output.bytes(), 0, output.size());
        RunLengthBitPackingHybridDecoder decoder = new RunLengthBitPackingHybridDecoder(bits, bytes);
        int[] read = values.clone();
        for (int index = first; index < values.length; index++) {
            read[index] = decoder.readInt();
        }
        assertThat(read).isEqualTo(values);
        assertThat(bytes.available()).isZero();
    }

    @Test
    void aRunTakesAFewBytesHoweverLongItIs() {
        int[] values = new int[10_000];
        values[3] = 1;
        ByteOutput output = new ByteOutput();

        HybridEncoder.encode(values, 0, values.length, 1, output);

        assertThat(output.size()).isEqualTo(6);
    }
}
