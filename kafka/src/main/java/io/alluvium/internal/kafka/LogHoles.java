package io.alluvium.internal.kafka;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientRequest;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.DefaultHostResolver;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.Record;
import org.apache.kafka.common.record.RecordBatch;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.FetchResponse;
import org.apache.kafka.common.utils.LogContext;
import org.apache.kafka.common.utils.Time;

/**
 * Finds the offsets that log compaction has removed. To a consumer they look just like transaction markers and aborted
 * messages, so this fetches the log as it is stored. For one thread.
 */
public final class LogHoles implements AutoCloseable {
    /** The last version that names a topic, rather than its id. */
    private static final short FETCH_VERSION = 12;

    private static final int FETCH_BYTES = 1 << 20;
    private static final int TIMEOUT_MILLIS = 30_000;

    /** How many offsets before a range are searched for a message that dates it. */
    private static final int LOOK_BACK = 1000;

    /** @param notBefore the timestamp of the message before it, or 0 if none was found */
    public record Hole(long offset, long notBefore) {}

    private final KafkaConnection connection;
    private final Metrics metrics = new Metrics();
    private final NetworkClient client;

    LogHoles(KafkaConnection connection) {
        this.connection = connection;
        client = connection.reader(config -> ClientUtils.createNetworkClient(
                new ConsumerConfig(config),
                "alluvium-holes",
                metrics,
                "holes",
                new LogContext(),
                new ApiVersions(),
                Time.SYSTEM,
                1,
                TIMEOUT_MILLIS,
                new ManualMetadataUpdater(),
                new DefaultHostResolver()));
    }

    /** @param log gives the batches from the one with an offset on, which is no less than {@code start} */
    static Optional<Hole> first(LongFunction<List<RecordBatch>> log, long start, long from, long to) {
        long next = Math.max(from - LOOK_BACK, start);
        long expected = from;
        long time = 0;
        while (next < to) {
            for (RecordBatch batch : log.apply(next)) {
                for (Record record : batch) {
                    if (record.offset() > expected || expected == to) {
                        return expected == to ? Optional.empty() : Optional.of(new Hole(expected, time));
                    }
                    expected = Math.max(expected, record.offset() + 1);
                    time = Math.max(0, record.timestamp());
                }
                next = batch.nextOffset();
            }
        }
        return expected == to ? Optional.empty() : Optional.of(new Hole(expected, time));
    }

    @Override
    public void close() {
        client.close();
        metrics.close();
    }

    List<RecordBatch> fetch(Node leader, TopicPartition partition, long offset) {
        FetchRequest.PartitionData wanted = new FetchRequest.PartitionData(
                Uuid.ZERO_UUID, offset, FetchRequest.INVALID_LOG_START_OFFSET, FETCH_BYTES, Optional.empty());
        FetchRequest.Builder request = FetchRequest.Builder.forConsumer(FETCH_VERSION, 0, 1, Map.of(partition, wanted));
        try {
            if (!NetworkClientUtils.awaitReady(client, leader, Time.SYSTEM, TIMEOUT_MILLIS)) {
                throw new TimeoutException("The leader of " + partition + " cannot be reached");
            }
            ClientRequest call = client.newClientRequest(leader.idString(), request, Time.SYSTEM.milliseconds(), true);
            FetchResponse response = (FetchResponse)
                    NetworkClientUtils.sendAndReceive(client, call, Time.SYSTEM).responseBody();
            response.error().maybeThrow();
            List<RecordBatch> batches = new ArrayList<>();
            for (FetchResponseData.PartitionData data :
                    response.responseData(Map.of(), FETCH_VERSION).values()) {
                Errors.forCode(data.errorCode()).maybeThrow();
                FetchResponse.recordsOrFail(data).batches().forEach(batches::add);
            }
            if (batches.isEmpty()) {
                throw new IOException("it gave nothing for offset " + offset + " of " + partition);
            }
            return batches;
        } catch (IOException | KafkaException e) {
            throw connection.explain(e);
        }
    }
}
