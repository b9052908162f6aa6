package io.alluvium.internal.schemas.json;

import io.alluvium.internal.schemas.avro.AvroContainer;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegisteredSchema;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import io.alluvium.internal.schemas.registry.SchemaId;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the JSON in a message, behind a byte order mark or the prefix of a registry's JSON Schema serializer. */
public final class JsonFraming {
    private static final Pattern CONNECT_TYPE =
            Pattern.compile("org\\.apache\\.kafka\\.connect\\.data\\.(Date|Time)\\w*|io\\.debezium\\.time\\.\\w+");

    private final @Nullable RegistryClient registry;
    private final Consumer<String> notices;
    private @Nullable RegisteredSchema lastSchema;

    public JsonFraming(@Nullable RegistrySettings registry) {
        this(registry, notice -> {});
    }

    /** @param notices is told if a JSON Schema, which is not used, gives a number a meaning */
    public JsonFraming(@Nullable RegistrySettings registry, Consumer<String> notices) {
        this.notices = notices;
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
        RegisteredSchema schema = registry.fetch(id, part.subject());
        String type = schema.type();
        if (!type.equals("JSON")) {
            throw new BadMessageException("The registry's " + id + " is " + type + ", not JSON."
                    + (type.equals("AVRO") ? " Give --format avro." : ""));
        }
        if (!schema.equals(lastSchema)) {
            lastSchema = schema;
            noticeTypes(schema);
        }
        return part.offset() + id.length();
    }

    private void noticeTypes(RegisteredSchema schema) {
        Matcher type = CONNECT_TYPE.matcher(String.join("", schema.texts()));
        if (type.find()) {
            notices.accept(
                    "The registry's JSON Schema has the type " + type.group() + ", but types are inferred, so a date"
                            + " or a time may be stored as a number. To type them, give --schema when the table is created.");
        }
    }
}
