package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.jobs.decode.Letters;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.jobs.decode.WholeRows;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.write.RowBatch;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Range;
import java.util.HashSet;
import java.util.Set;
import java.util.SortedMap;

/** Decodes one topic for one writer, by the table's schema and constraints as of the last barrier. */
final class TopicDecoder {
    private final Table table;
    private final LiveRun run;
    private final BadMessageGuard guard;
    private final Set<String> noticed = new HashSet<>();
    private RowMaker maker;
    private boolean outdated;
    private boolean toldOfBadMessage;

    TopicDecoder(Pipeline pipeline, String topic, LiveRun run) {
        this.run = run;
        table = Table.open(pipeline.route().tableOf(topic));
        TableSnapshot snapshot = table.snapshot();
        guard = new BadMessageGuard(
                pipeline.badMessages(), !snapshot.primaryKey().isEmpty());
        maker = new RowMaker(pipeline.decoding(), snapshot, topic);
        new WholeRows(pipeline.decoding(), snapshot).checkOptions();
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
        maker.takeNotices().stream().filter(noticed::add).forEach(run::notice);
        SortedMap<Integer, String> rejections = maker.rejections();
        guard.check(batch.records(), rejections);
        if (!rejections.isEmpty() && !toldOfBadMessage) {
            toldOfBadMessage = true;
            run.notice("Dead letter at " + Letters.place(batch.records().get(rejections.firstKey())) + ": "
                    + rejections.get(rejections.firstKey()));
        }
        run.read(batch.partition(), decoded.tally(), batch.backlog());
        Range range = batch.range(Offsets.inputOf(batch.partition()));
        return new RowBatch(table.location(), range, batch.backlog(), batch.firstTime(), decoded, maker.learnt());
    }
}
