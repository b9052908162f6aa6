package io.alluvium.internal.sink.offsets;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.sink.write.WriteResult;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.keyed.KeyedChanges;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.progress.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

/** Ingest's own committer, and writers that each send it a file and one input's range. It is here for the package's access. */
public final class SimulatedWriters {
    private static final String PIPELINE = "default";

    private final Table table;
    private final long[] positions;
    private final TableCommitter committer;

    private static final class NoSource implements CommitHooks {
        @Override
        public void check(Progress progress, Set<String> inputs, Tally tally) {}

        @Override
        public Map<String, String> replayProperties(Progress progress, Set<String> inputs, TableSnapshot deadLetters) {
            return Map.of();
        }

        @Override
        public void committed(Progress progress, Tally tally) {}

        @Override
        public void close() {}
    }

    public SimulatedWriters(Table table, int writers) {
        this.table = table;
        positions = new long[writers];
        table.commit(snapshot -> {
            Commit start = Commit.of("START");
            IntStream.range(0, writers)
                    .forEach(writer -> new Progress(snapshot, PIPELINE).setPosition(start, input(writer), 0));
            return start;
        });
        committer = new TableCommitter(table, PIPELINE, 1, new NoSource(), new UnregisteredMetricsGroup());
    }

    /** Each writer's result for one checkpoint, as it crosses the network. */
    public List<byte[]> write(Supplier<DataFile> files) {
        StructType schema = table.snapshot().schema();
        List<byte[]> results = new ArrayList<>();
        for (int writer = 0; writer < positions.length; writer++) {
            DataFile file = files.get();
            Range range = new Range(input(writer), positions[writer], positions[writer] + file.rows());
            positions[writer] = range.to();
            KeyedChanges changes = new KeyedChanges(
                    List.of(new KeyedChanges.Batch(false, null, new WrittenFiles(List.of(file), schema))));
            Tally tally = new Tally(file.rows(), file.rows(), 0, 0, 0);
            results.add(SerializationUtils.serialize(new WriteResult(
                    table.location(),
                    List.of(range),
                    changes,
                    List.of(),
                    Map.of(),
                    tally,
                    0,
                    file.modificationTime(),
                    Map.of(),
                    false)));
        }
        return results;
    }

    public void commit(List<byte[]> results) {
        results.forEach(result -> committer.add(SerializationUtils.deserialize(result)));
        committer.commit();
    }

    private static String input(int writer) {
        return "lineitem-" + writer;
    }
}
