package io.alluvium.flink;

import static io.alluvium.flink.testing.Flink.MANUAL_CHECKPOINTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.flink.testing.Flink;
import io.alluvium.flink.testing.Ids;
import io.alluvium.flink.testing.Tap;
import io.alluvium.internal.table.testing.KernelReader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Restores a savepoint of the first state format, which must never be made anew. Its job had committed the numbers up
 * to 60, and holds those up to 120 as pending upserts and deletes.
 */
class StoredSavepointIT {
    private static final Path STORED =
            Path.of("src/test/resources/stored/format-1").toAbsolutePath();
    private static final RowType TYPE = Ids.rowType("id BIGINT, number BIGINT, half INT");

    @Test
    void itsPendingFilesAreCommittedAndItsJobGoesOn(@TempDir Path table) throws Exception {
        FileUtils.copy(
                new org.apache.flink.core.fs.Path(STORED.resolve("table").toUri()),
                new org.apache.flink.core.fs.Path(table.resolve("t").toUri()),
                false);
        assertThat(Ids.count(table.resolve("t"))).isEqualTo(60);

        try (Flink job = start(
                table.resolve("t"),
                MANUAL_CHECKPOINTS,
                Flink.restoring(STORED.resolve("savepoint").toString()))) {
            Tap.endAt(130);
            job.succeeds();
        }

        assertThat(KernelReader.read(table.resolve("t")))
                .containsExactlyInAnyOrderElementsOf(LongStream.range(70, 130)
                        .filter(number -> number % 10 != 0)
                        .mapToObj(number -> List.<Object>of(number % 60, number, (int) number % 2))
                        .toList());
    }

    private static Flink start(Path table, String... options) {
        StreamExecutionEnvironment flink = Flink.environment(options);
        AlluviumSink.forRowData(table.toString(), TYPE)
                .primaryKey("id")
                .partitionBy("half")
                .setting("delta.constraints.natural", "number >= 0")
                .uid("numbers")
                .attachTo(Tap.in(flink).map(StoredSavepointIT::change, InternalTypeInfo.of(TYPE)));
        return Flink.submit(flink);
    }

    private static RowData change(long number) {
        RowKind kind = number >= 60 && number % 10 == 0 ? RowKind.DELETE : RowKind.INSERT;
        return GenericRowData.ofKind(kind, number % 60, number, (int) number % 2);
    }
}
