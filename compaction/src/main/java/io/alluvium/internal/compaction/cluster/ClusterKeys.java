package io.alluvium.internal.compaction.cluster;

import com.google.common.primitives.Longs;
import io.alluvium.internal.columnar.sort.SortKey;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.keys.KeyEncoder;
import io.alluvium.internal.table.rowgroups.Clustering;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives each row bytes that sort as a clustering wants the rows to. For one thread. */
public final class ClusterKeys {
    private static final int SAMPLE_ROWS = 16_384;

    /** Finer cells would skip no more, and rows within one keep their order, in which they often compress better. */
    private static final int MAX_BITS = 12;

    private final Clustering.Curve curve;
    private final List<SortKey> keys;
    private final List<Ranks> ranks;
    private final int bits;
    private final KeyEncoder encoder = new KeyEncoder();
    private final BytesVector places = (BytesVector) Vector.of(PrimitiveType.BINARY);

    /** The rows that are to be sorted. */
    public interface Source {
        void read(StructType columns, Consumer<StructVector> batches);
    }

    /** For a curve, this reads the clustering columns of all {@code rows} rows. */
    public ClusterKeys(Clustering clustering, StructType schema, long rows, Source source) {
        curve = clustering.curve();
        keys = clustering.keys(schema);
        ranks = Stream.generate(Ranks::new).limit(keys.size()).toList();
        bits = Math.min(MAX_BITS, Long.SIZE / Math.max(1, keys.size()));
        if (keys.size() > 1) {
            StructType columns = new StructType(keys.stream()
                    .map(key -> schema.field(key.path().get(0)))
                    .distinct()
                    .toList());
            source.read(columns, new Sampler(Math.max(1, rows / SAMPLE_ROWS)));
            ranks.forEach(column -> column.spreadOver(bits));
        }
    }

    /** Valid until the next call. */
    public BytesVector of(StructVector rows) {
        if (keys.size() <= 1) {
            return encoder.encode(SortKey.columns(keys, rows), rows.size());
        }
        int[][] coordinates = new int[keys.size()][];
        for (int axis = 0; axis < coordinates.length; axis++) {
            coordinates[axis] = ranks.get(axis).of(keys.get(axis).column(rows));
        }
        places.clear();
        int[] point = new int[coordinates.length];
        for (int row = 0; row < rows.size(); row++) {
            for (int axis = 0; axis < point.length; axis++) {
                point[axis] = coordinates[axis][row];
            }
            places.append(Longs.toByteArray(
                    curve == Clustering.Curve.HILBERT ? Curves.hilbert(point, bits) : Curves.zorder(point, bits)));
        }
        return places;
    }

    /** Takes one row at random from each stretch, since a fixed stride could fall in step with the values. */
    private final class Sampler implements Consumer<StructVector> {
        private final SplittableRandom random = new SplittableRandom(0);
        private final long stretch;
        private long batchStart;
        private long next;

        Sampler(long stretch) {
            this.stretch = stretch;
        }

        @Override
        public void accept(StructVector batch) {
            for (; next < batchStart + batch.size(); next = (next / stretch + 1) * stretch + random.nextLong(stretch)) {
                for (int axis = 0; axis < keys.size(); axis++) {
                    ranks.get(axis).addToSample(keys.get(axis).column(batch), (int) (next - batchStart));
                }
            }
            batchStart += batch.size();
        }
    }
}
