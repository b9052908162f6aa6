package io.alluvium.internal.sink;

import java.io.IOException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializerTypeSerializerProxy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.util.InstantiationUtil;

/**
 * The type of elements that pass between operators and are never stored, so their form may change between releases.
 * Chained operators get the very object. Over the network it goes by Java serialization, which suits the few elements
 * that a checkpoint sends.
 */
public final class TransientType<T> extends GenericTypeInfo<T> {
    private static final long serialVersionUID = 1;

    private TransientType(Class<T> type) {
        super(type);
    }

    public static <T> TransientType<T> of(Class<T> type) {
        return new TransientType<>(type);
    }

    /** Sends such elements so that no barrier overtakes them, even where a job's checkpoints are unaligned. */
    public static <T> DataStream<T> send(DataStream<T> elements, StreamPartitioner<T> route) {
        route.disableUnalignedCheckpoints();
        return new DataStream<>(
                elements.getExecutionEnvironment(), new PartitionTransformation<>(elements.getTransformation(), route));
    }

    /** As {@link #send}, to a single subtask. */
    public static <T> DataStream<T> gather(DataStream<T> elements) {
        return send(elements, new GlobalPartitioner<>());
    }

    @Override
    public TypeSerializer<T> createSerializer(SerializerConfig config) {
        return new Serializer<>();
    }

    private static final class Serializer<T> extends SimpleVersionedSerializerTypeSerializerProxy<T> {
        private static final long serialVersionUID = 1;

        Serializer() {
            super(JavaForm::new);
        }

        @Override
        public TypeSerializer<T> duplicate() {
            return new Serializer<>();
        }

        @Override
        public T copy(T from) {
            return from;
        }
    }

    private record JavaForm<T>() implements SimpleVersionedSerializer<T> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(T element) throws IOException {
            return InstantiationUtil.serializeObject(element);
        }

        @Override
        public T deserialize(int version, byte[] bytes) throws IOException {
            try {
                return InstantiationUtil.deserializeObject(bytes, TransientType.class.getClassLoader());
            } catch (ClassNotFoundException e) {
                throw new IOException(e);
            }
        }
    }
}
