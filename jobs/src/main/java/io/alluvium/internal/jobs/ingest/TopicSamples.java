package io.alluvium.internal.jobs.ingest;

import com.google.common.base.Suppliers;
import io.alluvium.internal.jobs.decode.Letters;
import io.alluvium.internal.jobs.decode.Sample;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Sampler;
import io.alluvium.internal.kafka.Topic;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** The samples that planning a topic may need. Each is read once, and only if it is asked for. */
final class TopicSamples {
    private final Supplier<Sample> next;
    private final Supplier<Sample> wide;
    private final boolean mayBeRead;

    /** @param stops empty if the job runs until it is stopped */
    TopicSamples(Cluster cluster, Topic topic, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> stops) {
        Sampler sampler = new Sampler(cluster);
        Supplier<Map<TopicPartition, Long>> ends = Suppliers.memoize(() -> cluster.latest(topic.partitions()));
        next = Suppliers.memoize(() -> new Sample(sampler.next(starts, stops.isEmpty() ? ends.get() : stops)));
        wide = Suppliers.memoize(() -> {
            Set<String> places = new HashSet<>();
            return new Sample(Stream.concat(next.get().records().stream(), sampler.newest(ends.get()).stream())
                    .filter(record -> places.add(Letters.place(record)))
                    .toList());
        });
        mayBeRead = stops.isEmpty()
                || stops.entrySet().stream().anyMatch(stop -> stop.getValue() > starts.getOrDefault(stop.getKey(), 0L));
    }

    /** What the job reads first. */
    Sample next() {
        return next.get();
    }

    /** That, and the topic's newest messages. */
    Sample wide() {
        return wide.get();
    }

    /** False for a bounded run that finds nothing new. */
    boolean mayBeRead() {
        return mayBeRead;
    }
}
