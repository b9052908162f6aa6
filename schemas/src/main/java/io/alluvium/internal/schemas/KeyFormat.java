package io.alluvium.internal.schemas;

import io.alluvium.internal.errors.UsageException;
import java.util.Arrays;
import java.util.Locale;

/** How the key of a message is encoded, where its bytes cannot tell. Each prints as users type it. */
public enum KeyFormat {
    /** As {@link #PLAIN}, but refuses a key that may just as well be {@link #AVRO}. */
    AUTO,
    /** JSON, text, a big-endian number, or what a registry's serializer writes. */
    PLAIN,
    /** Bare Avro: the primary key's fields in its order, with the types that the declared schema gives them. */
    AVRO;

    public static KeyFormat parse(String name) {
        return Arrays.stream(values())
                .filter(format -> format.toString().equalsIgnoreCase(name.strip()))
                .findFirst()
                .orElseThrow(() -> new UsageException(
                        "There is no key format '" + name + "'. Choose one of " + Arrays.toString(values()) + "."));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
