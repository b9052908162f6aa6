package io.alluvium.internal.compaction.cluster;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.Visits;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExternalSortTest {
    @TempDir
    Path folder;

    @Test
    void rowsOfAnyShapeComeOutInTheOrderOfTheirKeysWhateverTheMemory() {
        Random random = new Random(3);
        for (int round = 0; round < 30; round++) {
            StructType schema = RandomRows.schema(random);
            List<List<Object>> given = new ArrayList<>();
            List<Integer> keys = new ArrayList<>();
            List<List<Object>> sorted = new ArrayList<>();
            List<Integer> origins = new ArrayList<>();
            int distinct = 1 + random.nextInt(200);
            try (ExternalSort sort = new ExternalSort(schema, 1L << random.nextInt(8, 22), folder, () -> {})) {
                for (int batches = random.nextInt(12); batches > 0; batches--) {
                    StructVector rows = RandomRows.rows(random, schema, 1 + random.nextInt(60));
                    int[] batchKeys = random.ints(rows.size(), 0, distinct).toArray();
                    given.addAll(Rows.toList(rows));
                    IntStream.of(batchKeys).forEach(keys::add);
                    sort.add(rows, keys(batchKeys));
                }
                sort.finish(batch -> {
                    sorted.addAll(Rows.toList(batch.rows()));
                    IntStream.range(0, batch.size())
                            .forEach(row -> origins.add((int) batch.origins().get(row)));
                });
            }
            assertThat(origins)
                    .isEqualTo(IntStream.range(0, keys.size())
                            .boxed()
                            .sorted(comparing(keys::get))
                            .toList());
            assertThat(sorted).isEqualTo(origins.stream().map(given::get).toList());
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void aCancelledSortLeavesNoFile() {
        Runnable cancelling = () -> {
            throw new CancellationException();
        };
        try (ExternalSort sort = new ExternalSort(Visits.SCHEMA, 1, folder, cancelling)) {
            assertThatThrownBy(() -> sort.add(Visits.of(0, 1), keys(1))).isInstanceOf(CancellationException.class);
            assertThat(folder).isNotEmptyDirectory();
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aTemporaryFolderThatCannotBeWrittenIsNamedWithTheWayOut() {
        try (ExternalSort sort = new ExternalSort(Visits.SCHEMA, 1, folder.resolve("missing"), () -> {})) {
            assertThatThrownBy(() -> sort.add(Visits.of(0, 1), keys(1)))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContainingAll("Cannot sort in the temporary folder", "missing", "-Djava.io.tmpdir");
        }
    }

    private static BytesVector keys(int... numbers) {
        BytesVector keys = (BytesVector) Vector.of(PrimitiveType.BINARY);
        IntStream.of(numbers).forEach(number -> keys.append(new byte[] {(byte) number}));
        return keys;
    }
}
