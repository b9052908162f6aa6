package io.alluvium.internal.schemas;

import io.alluvium.internal.columnar.type.StructType;
// TRANSITION
import io.alluvium.internal.schemas.messages.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

public final class MessageDecoders {
    private MessageDecoders() {}

    public static MessageDecoder create(DecoderSettings settings, @Nullable StructType table) {
        return new MessageDecoder(settings, table);
    }

    public static @Nullable StructType declaredSchema(DecoderSettings settings) {
        return MessageDecoder.declaredSchema(settings);
    }

    public static StructType sampleSchema(DecoderSettings settings, @Nullable StructType table, List<Message> sample) {
        return SampleSchema.vote(settings, table, sample);
    }

    public static StructType schemaForAll(
            DecoderSettings settings, @Nullable StructType table, Iterable<Message> records) {
        return SampleSchema.ofAll(settings, table, records);
    }
}
