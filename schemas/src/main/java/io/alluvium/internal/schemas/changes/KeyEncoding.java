package io.alluvium.internal.schemas.changes;

/** A way in which a topic's message keys have been seen to be written. Tables store these names. */
public enum KeyEncoding {
    /** With the names of its fields: JSON, or Connect's {@code Struct{id=1}}. */
    FIELDS,
    TEXT,
    /** Big-endian, in 4 or 8 bytes. */
    NUMBER,
    /** Big-endian, in 2 bytes. */
    SHORT,
    /** Bare Avro. */
    AVRO,
    /** By a registry's serializer. It comes last, so that the registry is not asked about a small long. */
    REGISTERED,
    /** However it is read, a key was not that of its row. */
    UNRELATED
}
