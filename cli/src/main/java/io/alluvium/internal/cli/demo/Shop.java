package io.alluvium.internal.cli.demo;

import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The source of the demo's messages: a topic, and a producer of events to it. */
final class Shop implements AutoCloseable {
    static final String TOPIC = "alluvium-demo";
    private static final int PARTITIONS = 2;
    private static final int EVENTS_PER_STEP = 10_000;

    private final KafkaConnection kafka;
    private final Terminal terminal;
    private final ShopEvents events;
    private final Producer<byte[], byte[]> producer;

    Shop(String brokers, long totalEvents, Terminal terminal) {
        this.terminal = terminal;
        kafka = KafkaConnection.to(brokers);
        events = new ShopEvents(totalEvents);
        try (KafkaCluster cluster = new KafkaCluster(kafka)) {
            cluster.await(cluster.admin()
                    .createTopics(List.of(new NewTopic(TOPIC, PARTITIONS, (short) 1)))
                    .all());
        }
        producer = kafka.producer();
    }

    String brokers() {
        return kafka.brokers();
    }

    /** Returns once the broker has the events, or early on Ctrl-C. */
    void send(long count, LongConsumer progress) throws IOException {
        AtomicReference<Exception> failure = new AtomicReference<>();
        Callback noteFailure = (position, thrown) -> failure.compareAndSet(null, thrown);
        for (long sent = 0; sent < count && !terminal.isInterrupted() && failure.get() == null; sent++) {
            Future<?> unused = producer.send(new ProducerRecord<>(TOPIC, events.next()), noteFailure);
            if (sent % EVENTS_PER_STEP == 0) {
                progress.accept(sent);
            }
        }
        producer.flush();
        Exception thrown = failure.get();
        if (thrown != null) {
            throw kafka.explain(thrown);
        }
    }

    @Override
    public void close() {
        producer.close();
    }
}
