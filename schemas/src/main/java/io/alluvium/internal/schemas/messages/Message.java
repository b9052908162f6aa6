package io.alluvium.internal.schemas.messages;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A view of one message, which the caller points at the next one instead of making an object for each. */
public final class Message {
    private final Part value = new Part("value");
    private final Part key = new Part("key");
    private Headers headers = name -> null;
    private String topic = "";

    /** Finds the last header of the current message that has this name. */
    @FunctionalInterface
    public interface Headers {
        byte @Nullable [] last(String name);
    }

    public static Message of(byte @Nullable [] key, byte @Nullable [] value) {
        return new Message()
                .setKey(key, 0, key == null ? 0 : key.length)
                .setValue(value, 0, value == null ? 0 : value.length);
    }

    /** Null bytes make a tombstone. */
    public Message setValue(byte @Nullable [] bytes, int offset, int length) {
        value.set(bytes, offset, length);
        return this;
    }

    public Message setKey(byte @Nullable [] bytes, int offset, int length) {
        key.set(bytes, offset, length);
        return this;
    }

    public Message setHeaders(Headers lookUp) {
        headers = lookUp;
        return this;
    }

    public Message setTopic(String name) {
        if (!name.equals(topic)) {
            topic = name;
            key.subject = name + "-key";
            value.subject = name + "-value";
        }
        return this;
    }

    public Part value() {
        return value;
    }

    public Part key() {
        return key;
    }

    /** The key or the value: a range of an array. */
    public final class Part {
        private static final byte[] NOTHING = new byte[0];

        private final String schemaHeader;
        private String subject = "";
        private byte[] bytes = NOTHING;
        private int offset;
        private int length;
        private boolean absent = true;

        private Part(String role) {
            schemaHeader = "__" + role + "_schema_id";
        }

        private void set(byte @Nullable [] array, int from, int count) {
            absent = array == null;
            bytes = array == null ? NOTHING : array;
            offset = absent ? 0 : from;
            length = absent ? 0 : count;
        }

        public boolean isNull() {
            return absent;
        }

        public byte[] bytes() {
            return bytes;
        }

        public byte[] copy() {
            return Arrays.copyOfRange(bytes, offset, end());
        }

        public int offset() {
            return offset;
        }

        public int length() {
            return length;
        }

        public int end() {
            return offset + length;
        }

        /** Where a registry's serializer registers this part's schemas by default. Empty if the topic is not known. */
        public String subject() {
            return subject;
        }

        /** The header in which a registry's serializer may name the schema of this part. */
        public byte @Nullable [] schemaHeader() {
            return headers.last(schemaHeader);
        }
    }
}
