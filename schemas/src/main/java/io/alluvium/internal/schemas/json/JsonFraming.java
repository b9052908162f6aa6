package io.alluvium.internal.schemas.json;

import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.avro.AvroContainer;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import io.alluvium.internal.schemas.registry.SchemaId;
import org.jspecify.annotations.Nullable;

/** Finds the JSON in a message, behind a byte order mark or the prefix of a registry's JSON Schema serializer. */
public final class JsonFraming {
    private final @Nullable RegistryClient registry;

    public JsonFraming(@Nullable RegistrySettings registry) {
        this.registry = registry == null ? null : RegistryClient.of(registry);
    }

    /** The place in the part's array where its text starts. */
    public int start(Message.Part part) throws BadMessageException {
        SchemaId id = SchemaId.parse(part.bytes(), part.offset(), part.end());
        if (id == null) {
            if (AvroContainer.startsAt(part.bytes(), part.offset(), part.end())) {
                throw new BadMessageException("The message is an Avro container, not JSON. Give --format avro.");
            }
            return JsonText.start(part.bytes(), part.offset(), part.end());
        }
        if (registry == null) {
            throw new BadMessageException("The message is not JSON. If the topic has Confluent framing, as this"
                    + " message suggests, give --registry.");
        }
        String type = registry.fetch(id, part.subject()).type();
        if (!type.equals("JSON")) {
            throw new BadMessageException("The registry's " + id + " is " + type + ", not JSON."
                    + (type.equals("AVRO") ? " Give --format avro." : ""));
        }
        return part.offset() + id.length();
    }
}
