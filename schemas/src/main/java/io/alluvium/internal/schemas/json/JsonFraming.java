package io.alluvium.internal.schemas.json;

import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegisteredSchema;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.SchemaId;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the JSON in a message, behind a byte order mark or the prefix of a registry's JSON Schema serializer. */
public final class JsonFraming {
    public static final String ENCODING = "JSON";

    private static final Pattern CONNECT_TYPE =
            Pattern.compile("org\\.apache\\.kafka\\.connect\\.data\\.(Date|Time)\\w*|io\\.debezium\\.time\\.\\w+");

    private final @Nullable RegistryClient registry;
    private final Consumer<Problem> notices;
    private @Nullable RegisteredSchema lastSchema;

    public JsonFraming(@Nullable RegistryClient registry) {
        this(registry, notice -> {});
    }

    /** @param notices is told if a JSON Schema, which is not used, gives a number a meaning */
    public JsonFraming(@Nullable RegistryClient registry, Consumer<Problem> notices) {
        this.notices = notices;
        this.registry = registry;
    }

    /** The place in the part's array where its text starts. */
    public int start(Message.Part part) throws BadMessageException {
        SchemaId id = SchemaId.parse(part.bytes(), part.offset(), part.end());
        if (id == null) {
            return JsonText.start(part.bytes(), part.offset(), part.end());
        }
        if (registry == null) {
            throw new BadMessageException("The message is not JSON.").remedy(SchemaId.NEEDS_REGISTRY, Option.REGISTRY);
        }
        RegisteredSchema schema = registry.fetch(id, part.subject(), ENCODING);
        if (!schema.equals(lastSchema)) {
            lastSchema = schema;
            noticeTypes(schema);
        }
        return part.offset() + id.length();
    }

    private void noticeTypes(RegisteredSchema schema) {
        Matcher type = CONNECT_TYPE.matcher(String.join("", schema.texts()));
        if (type.find()) {
            notices.accept(Problem.of(
                            "The registry's JSON Schema has the type %s, but types are inferred, so a date or a time"
                                    + " may be stored as a number.",
                            type.group())
                    .remedy("To type them, give %s when the table is created.", Option.SCHEMA));
        }
    }
}
