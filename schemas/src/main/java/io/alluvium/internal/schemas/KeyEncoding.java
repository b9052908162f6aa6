package io.alluvium.internal.schemas;

/** A way in which a topic's message keys have been seen to be written. Tables store these names. */
public enum KeyEncoding {
    /** With the names of its fields: JSON, or Connect's {@code Struct{id=1}}. */
    FIELDS,
    /** By a registry's serializer. */
    REGISTERED,
    TEXT,
    /** Big-endian, in 2, 4 or 8 bytes. */
    NUMBER,
    /** Bare Avro. */
    AVRO,
    /** However it is read, a key was not that of its row. */
    UNRELATED
}
