package io.alluvium.internal.bench.loops;

import io.alluvium.internal.columnar.encoding.ByteInput;
import io.alluvium.internal.columnar.encoding.ByteOutput;
import io.alluvium.internal.columnar.encoding.DeltaDecoder;
import io.alluvium.internal.columnar.encoding.DeltaEncoder;
import io.alluvium.internal.columnar.encoding.DictionaryBuilder;
import io.alluvium.internal.columnar.encoding.HybridDecoder;
import io.alluvium.internal.columnar.encoding.HybridEncoder;
import io.alluvium.internal.schemas.avro.AvroInput;
import io.alluvium.internal.schemas.messages.BadMessageException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.avro.io.BinaryData;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The loops that every number passes through, per value, on a page of random ones. */
@State(Scope.Thread)
@OperationsPerInvocation(NumberLoops.VALUES)
public class NumberLoops {
    static final int VALUES = 32_768;

    @Param({"4", "14"})
    public int bits;

    private final long[] values = new long[VALUES];
    private final int[] ids = new int[VALUES];
    private final long[] decoded = new long[VALUES];
    private final byte[] varints = new byte[VALUES * Long.BYTES];
    private final DictionaryBuilder dictionary = new DictionaryBuilder();
    private final ByteOutput packed = new ByteOutput();
    private final ByteOutput deltas = new ByteOutput();

    @Setup
    public void generate() {
        SplittableRandom random = new SplittableRandom(1);
        Arrays.setAll(values, index -> random.nextLong(1L << bits));
        Arrays.setAll(ids, index -> (int) values[index]);
        int position = 0;
        for (long value : values) {
            position += BinaryData.encodeLong(value, varints, position);
        }
        packBits().advance(ByteInput.PADDING);
        encodeDeltas().advance(ByteInput.PADDING);
    }

    @Benchmark
    public long readVarints() throws BadMessageException {
        AvroInput input = new AvroInput().reset(varints, 0, varints.length);
        long sum = 0;
        for (int value = 0; value < VALUES; value++) {
            sum += input.readLong();
        }
        return sum;
    }

    @Benchmark
    public int buildDictionary() {
        dictionary.reset(VALUES);
        dictionary.add(values, 0, VALUES);
        return dictionary.size();
    }

    @Benchmark
    public ByteOutput packBits() {
        packed.clear();
        HybridEncoder.encode(ids, 0, VALUES, bits, packed);
        return packed;
    }

    @Benchmark
    public long[] unpackBits() {
        new HybridDecoder(inputOf(packed), bits).read(decoded, 0, VALUES);
        return decoded;
    }

    @Benchmark
    public ByteOutput encodeDeltas() {
        deltas.clear();
        new DeltaEncoder(Long.BYTES).encode(values, 0, VALUES, deltas);
        return deltas;
    }

    @Benchmark
    public long[] decodeDeltas() {
        new DeltaDecoder(inputOf(deltas), Long.BYTES).read(decoded, 0, VALUES);
        return decoded;
    }

    private static ByteInput inputOf(ByteOutput page) {
        return new ByteInput(page.bytes(), 0, page.size() - ByteInput.PADDING);
    }
}
