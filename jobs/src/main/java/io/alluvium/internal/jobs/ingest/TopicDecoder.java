package io.alluvium.internal.jobs.ingest;

import static java.util.Objects.requireNonNull;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.decode.Letters;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.write.RowBatch;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Range;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;

/** Decodes one topic for one writer, by the table's schema and constraints as of the last barrier. */
final class TopicDecoder {
    private final Table table;
    private final LiveRun run;
    private final BadMessageGuard guard;
    private final Consumer<Problem> notices;
    private RowMaker maker;
    private boolean outdated;
    private boolean toldOfBadMessage;

    TopicDecoder(Submission submission, String topic, MemoryBudget memory, LiveRun run) {
        Pipeline pipeline = submission.pipeline();
        this.run = run;
        notices = run.once();
        table = Table.open(pipeline.route().tableOf(topic), memory);
        TableSnapshot snapshot = table.snapshot();
        guard = new BadMessageGuard(
                pipeline.badMessages(), !snapshot.primaryKey().isEmpty());
        // Fields keep their names if another engine renames a column, also across the job's restarts.
        StructType known = submission.opened().entrySet().stream()
                .filter(opened -> opened.getKey().name().equals(topic))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(snapshot.schema());
        maker = RowMaker.forIngest(pipeline.decoding(), snapshot, topic, known);
    }

    void barrierPassed() {
        outdated = true;
    }

    RowBatch decode(PolledBatch batch) {
        if (outdated) {
            maker = maker.following(table.snapshot());
            outdated = false;
        }
        DecodedRows decoded = maker.make(batch.records());
        maker.notices().forEach(notices);
        SortedMap<Integer, Problem> faults = maker.faults();
        guard.check(batch.records(), faults);
        if (!faults.isEmpty() && !toldOfBadMessage) {
            toldOfBadMessage = true;
            int first = faults.firstKey();
            run.notice(requireNonNull(faults.get(first))
                    .at("Dead letter at %s: ", Letters.place(batch.records().get(first))));
        }
        run.read(batch.partition(), decoded.tally(), batch.backlog());
        Range range = batch.range(Offsets.inputOf(batch.partition()));
        return new RowBatch(range, batch.backlog(), batch.firstTime(), decoded, maker.learnt());
    }
}
