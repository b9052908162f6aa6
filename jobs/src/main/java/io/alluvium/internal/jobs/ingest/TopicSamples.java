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

/**
 * The samples that planning a topic may need. Each is read once, and only if it is asked for.
 *
 * @param next what the job reads first
 * @param wide that, and the topic's newest messages
 * @param mayBeRead false for a bounded run that finds nothing new
 */
record TopicSamples(Supplier<Sample> next, Supplier<Sample> wide, boolean mayBeRead) {
    /** @param stops empty if the job runs until it is stopped */
    static TopicSamples of(
            Cluster cluster, Topic topic, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> stops) {
        Sampler sampler = new Sampler(cluster);
        Supplier<Map<TopicPartition, Long>> ends = Suppliers.memoize(() -> cluster.latest(topic.partitions()));
        Supplier<Sample> next =
                Suppliers.memoize(() -> new Sample(sampler.next(starts, stops.isEmpty() ? ends.get() : stops)));
        Set<String> places = new HashSet<>();
        Supplier<Sample> wide = Suppliers.memoize(() ->
                new Sample(Stream.concat(next.get().records().stream(), sampler.newest(ends.get()).stream())
                        .filter(record -> places.add(Letters.place(record)))
                        .toList()));
        boolean unread =
                stops.keySet().stream().anyMatch(part -> stops.getOrDefault(part, 0L) > starts.getOrDefault(part, 0L));
        return new TopicSamples(next, wide, stops.isEmpty() || unread);
    }
}
