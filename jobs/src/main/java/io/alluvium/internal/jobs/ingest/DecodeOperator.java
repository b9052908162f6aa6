package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.write.RowBatch;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Polled batches to rows. It reuses its vectors, so it must be chained to the writer. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class DecodeOperator extends AbstractStreamOperator<RowBatch>
        implements OneInputStreamOperator<PolledBatch, RowBatch> {
    private static final long serialVersionUID = 1;

    private final Submission submission;
    private transient LiveRun run;
    private transient Map<String, TopicDecoder> decoders;

    DecodeOperator(Submission submission) {
        this.submission = submission;
    }

    @Override
    public void open() {
        run = LiveRun.find(submission.id());
        decoders = new HashMap<>();
    }

    @Override
    public void processElement(StreamRecord<PolledBatch> element) {
        PolledBatch batch = element.getValue();
        Failures.endJobIfFinal(() -> {
            TopicDecoder decoder = decoders.computeIfAbsent(
                    batch.partition().topic(), topic -> new TopicDecoder(submission.pipeline(), topic, run));
            output.collect(new StreamRecord<>(decoder.decode(batch)));
        });
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        decoders.values().forEach(TopicDecoder::barrierPassed);
    }
}
