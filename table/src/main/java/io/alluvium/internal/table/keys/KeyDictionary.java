package io.alluvium.internal.table.keys;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Numbers distinct keys from 0, in the order in which they are first added. */
public final class KeyDictionary {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private final BytesVector keys = (BytesVector) Vector.of(BINARY);

    /** A key's number plus one, or 0 for a free slot. At most half are taken. */
    private int[] slots = new int[16];

    public int size() {
        return keys.size();
    }

    /** The keys by number, for reading only. */
    public BytesVector keys() {
        return keys;
    }

    public long retainedBytes() {
        return keys.retainedBytes() + (long) Integer.BYTES * slots.length;
    }

    /** Returns the key's number, or -1. */
    public int find(BytesVector source, int row) {
        return slots[slotOf(source, row)] - 1;
    }

    /** Returns the key's number, which is the size before the call if the key is new. */
    public int add(BytesVector source, int row) {
        int slot = slotOf(source, row);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        keys.append(source.data(), source.offsets()[row], source.offsets()[row + 1] - source.offsets()[row]);
        slots[slot] = keys.size();
        if (keys.size() * 2 > slots.length) {
            grow();
        }
        return keys.size() - 1;
    }

    private int slotOf(BytesVector source, int row) {
        int from = source.offsets()[row];
        int to = source.offsets()[row + 1];
        int[] offsets = keys.offsets();
        int mask = slots.length - 1;
        for (int slot = hash(source, row) & mask; ; slot = (slot + 1) & mask) {
            int next = slots[slot];
            if (next == 0 || Arrays.equals(keys.data(), offsets[next - 1], offsets[next], source.data(), from, to)) {
                return slot;
            }
        }
    }

    private void grow() {
        slots = new int[slots.length * 2];
        int mask = slots.length - 1;
        for (int number = 0; number < keys.size(); number++) {
            int slot = hash(keys, number) & mask;
            while (slots[slot] != 0) {
                slot = (slot + 1) & mask;
            }
            slots[slot] = number + 1;
        }
    }

    private static int hash(BytesVector source, int row) {
        byte[] bytes = source.data();
        int at = source.offsets()[row];
        int end = source.offsets()[row + 1];
        long hash = (long) end - at;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            hash = mix(hash ^ (long) WORDS.get(bytes, at));
        }
        long rest = 0;
        for (; at < end; at++) {
            rest = rest << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return (int) mix(mix(hash) ^ rest);
    }

    private static long mix(long value) {
        long product = value * MULTIPLIER;
        return product ^ (product >>> 32);
    }
}
