package io.alluvium.internal.columnar.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.vector.StructVector;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class RoundTripTest {
    @Property(seed = "1", tries = 200, shrinking = ShrinkingMode.OFF)
    void stockParquetReadsWhatWasWritten(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        StructVector rows = RandomRows.rows(random, RandomRows.schema(random), random.nextInt(600));
        try (TestFiles files = new TestFiles()) {
            TestFiles.Written file = files.write(rows, options(random), random.nextInt(50, 600));

            assertThat(StockReader.read(file.path())).isEqualTo(Rows.toList(rows));
            assertThat(file.statistics().rows()).isEqualTo(rows.size());
            assertThat(file.statistics().bytes()).isEqualTo(Files.size(file.path()));
        }
    }

    @Property(seed = "2", tries = 200, shrinking = ShrinkingMode.OFF)
    void theVectorisedReaderReadsWhatWasWritten(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        int count = random.nextInt(random.nextInt(10) == 0 ? 10_000 : 600);
        StructVector rows = RandomRows.rows(random, RandomRows.schema(random), count);
        try (TestFiles files = new TestFiles();
                RowgroupFileReader file =
                        files.write(rows, options(random), count / 2 + 1).open()) {
            assertThat(file.schema()).isEqualTo(rows.schema());
            assertThat(TestFiles.read(file, rows.schema())).isEqualTo(Rows.toList(rows));
        }
    }

    private static WriteOptions options(Random random) {
        return new WriteOptions(random.nextInt(2), random.nextInt(5, 400), random.nextBoolean());
    }
}
