package io.alluvium.internal.table;

import static io.alluvium.internal.table.testing.Tables.IDS;
import static io.alluvium.internal.table.testing.Tables.ids;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a thread allocates bounds what it holds, even for a moment, and is counted exactly. */
class WriterHeapTest {
    /** The path of each of 100,000 files would take more than ten times this. */
    private static final long SLACK_BYTES = 512 << 10;

    @TempDir
    Path folder;

    @Test
    void openingWritingAndCommittingTakeNoMoreHeapWith100000FilesThanWith1000() throws IOException {
        Path small = tableOf(1000);
        Path large = tableOf(100_000);
        // The first run loads classes.
        allocatedByAppending(small);
        assertThat(allocatedByAppending(large))
                .as("from a commit")
                .isLessThan(allocatedByAppending(small) + SLACK_BYTES);

        for (Path each : List.of(small, large)) {
            Table table = Table.open(TableLocation.of(each));
            table.checkpoint(table.snapshot());
        }
        allocatedByAppending(small);
        assertThat(allocatedByAppending(large))
                .as("from a checkpoint")
                .isLessThan(allocatedByAppending(small) + SLACK_BYTES);
        assertThat(Table.open(TableLocation.of(large)).snapshot().files()).hasSize(100_002);
    }

    private Path tableOf(int files) throws IOException {
        Path table = folder.resolve("of-" + files);
        Tables.create(table, IDS);
        try (Writer entry = Files.newBufferedWriter(table.resolve(DeltaLog.commitPath(1)))) {
            for (int file = 0; file < files; file++) {
                entry.write("{\"add\":{\"path\":\"part-" + file
                        + "-of-another-engine.parquet\",\"size\":1,\"stats\":\"{\\\"numRecords\\\":1}\"}}\n");
            }
        }
        return table;
    }

    private static long allocatedByAppending(Path table) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        Tables.append(Table.open(TableLocation.of(table)), ids(0, 1));
        return threads.getCurrentThreadAllocatedBytes() - before;
    }
}
