package io.alluvium.flink.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.KernelReader;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Tables whose first column numbers their rows. */
public final class Ids {
    public static final RowType TYPE = rowType("id BIGINT");

    private Ids() {}

    public static RowType rowType(String columns) {
        return (RowType) LogicalTypeParser.parse("ROW<" + columns + ">", Ids.class.getClassLoader());
    }

    public static DataStream<RowData> rows(DataStream<Long> ids) {
        return ids.map(id -> (RowData) GenericRowData.of(id), InternalTypeInfo.of(TYPE));
    }

    public static long count(Path table) {
        Table opened = Table.open(TableLocation.of(table));
        return opened.exists() ? opened.snapshot().liveRows() : 0;
    }

    /** By Delta Kernel. */
    public static void assertOnceEach(Path table, long count) {
        assertThat(KernelReader.read(table).stream().map(row -> row.get(0)).sorted())
                .isEqualTo(LongStream.range(0, count).boxed().toList());
    }
}
