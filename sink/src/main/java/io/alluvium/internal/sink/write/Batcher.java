package io.alluvium.internal.sink.write;

import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Makes one writer's batches of a stream's elements. For the task's thread. */
public interface Batcher<T> {
    void add(StreamRecord<T> element) throws Exception;

    /** Writes what it has held back, as the files are about to be closed. */
    default void drain() {}
}
