package io.alluvium.internal.schemas.changes;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.alluvium.internal.errors.UsageException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** How the key of a message is encoded, where its bytes cannot tell. Each prints as users type it. */
public enum KeyFormat {
    /** Whatever the topic's keys show. */
    AUTO(EnumSet.complementOf(EnumSet.of(KeyEncoding.UNRELATED))),
    /** As {@link #AUTO}, but never bare Avro. */
    PLAIN(EnumSet.complementOf(EnumSet.of(KeyEncoding.UNRELATED, KeyEncoding.AVRO))),
    TEXT(EnumSet.of(KeyEncoding.FIELDS, KeyEncoding.TEXT)),
    NUMBER(EnumSet.of(KeyEncoding.NUMBER, KeyEncoding.SHORT)),
    /** Bare Avro: the primary key's fields in its order, with the types that the declared schema gives them. */
    AVRO(EnumSet.of(KeyEncoding.AVRO)),
    REGISTRY(EnumSet.of(KeyEncoding.REGISTERED));

    private final ImmutableSet<KeyEncoding> encodings;

    KeyFormat(Set<KeyEncoding> encodings) {
        this.encodings = Sets.immutableEnumSet(encodings);
    }

    /** The format by which a user says that keys have this encoding. */
    public static KeyFormat naming(KeyEncoding encoding) {
        return Arrays.stream(values())
                .filter(format -> !format.allowsGuessing() && format.encodings.contains(encoding))
                .findFirst()
                .orElseThrow();
    }

    public Set<KeyEncoding> encodings() {
        return encodings;
    }

    /** Whether it leaves the encoding to be found out. */
    public boolean allowsGuessing() {
        return this == AUTO || this == PLAIN;
    }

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
