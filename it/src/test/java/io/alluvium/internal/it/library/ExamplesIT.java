package io.alluvium.internal.it.library;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.it.harness.FlinkCluster;
import io.alluvium.internal.it.harness.Tables;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples on a stock cluster, as the manual says to. */
class ExamplesIT {
    @TempDir
    Path table;

    @Test
    void theRowDataExampleAppendsThreeDaysOfViews() {
        run("RowDataExample");

        assertThat(Tables.sorted(table, "id"))
                .isEqualTo(LongStream.range(0, 3000).toArray());
        assertThat(Tables.column(table, "seen_day"))
                .containsOnly(LocalDate.of(2026, 3, 1), LocalDate.of(2026, 3, 2), LocalDate.of(2026, 3, 3));
    }

    @Test
    void theAvroExampleKeepsEachSensorsLatestReading() {
        run("AvroExample");

        assertThat(Tables.sorted(table, "tick"))
                .isEqualTo(LongStream.range(990, 1000).toArray());
    }

    @Test
    void theSqlExampleKeepsEachCustomersLastCount() {
        run("SqlExample");

        assertThat(Tables.column(table, "orders")).hasSize(10).containsOnly(100L);
    }

    private void run(String example) {
        Path jobJar = FlinkCluster.jobJar();
        Path examples = Path.of("../examples/target/alluvium-examples.jar").toAbsolutePath();
        FlinkCluster.shared()
                .flink("run", "-p", 2, "-C", jobJar.toUri(), "-c", "io.alluvium.examples." + example, examples, table)
                .succeeded();
    }
}
