package io.alluvium.internal.table.keys;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Vector;

/** Numbers distinct keys from 0, in the order in which they are first added. */
public final class KeyDictionary {
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private final BytesVector keys = (BytesVector) Vector.of(BINARY);

    /**
     * 0 for a free slot; at most half are taken. The low bits hold a key's number plus one, and those that no number
     * needs hold the top of its hash, so that passing over another key seldom costs a look at its bytes.
     */
    private int[] slots = new int[16];

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
    private int prefetched;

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
        return numberIn(slotOf(source, row, hash(source, row)));
    }

    /** Returns the key's number, which is the size before the call if the key is new. */
    public int add(BytesVector source, int row) {
        return add(source, row, hash(source, row));
    }

    /** Adds all in their order, and returns the number of each. */
    public int[] addAll(BytesVector source) {
        int[] numbers = new int[source.size()];
        int touched = 0;
        // This loop waits for many slots at once, where the next would wait for each.
        for (int row = 0; row < numbers.length; row++) {
            numbers[row] = hash(source, row);
            touched += slots[numbers[row] & (slots.length - 1)];
        }
        prefetched = touched;
        for (int row = 0; row < numbers.length; row++) {
            numbers[row] = add(source, row, numbers[row]);
        }
        return numbers;
    }

    private int add(BytesVector source, int row, int hash) {
        int slot = slotOf(source, row, hash);
        if (slots[slot] != 0) {
            return numberIn(slot);
        }
        keys.append(source.data(), source.offsets()[row], source.offsets()[row + 1] - source.offsets()[row]);
        slots[slot] = (hash & -slots.length) | keys.size();
        if (keys.size() * 2 > slots.length) {
            grow();
        }
        return keys.size() - 1;
    }

    private int numberIn(int slot) {
        return (slots[slot] & (slots.length - 1)) - 1;
    }

    private int slotOf(BytesVector source, int row, int hash) {
        int mask = slots.length - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            if (slots[slot] == 0 || (((slots[slot] ^ hash) & ~mask) == 0 && isEqual(numberIn(slot), source, row))) {
                return slot;
            }
        }
    }

    private boolean isEqual(int number, BytesVector source, int row) {
        int start = keys.offsets()[number];
        int other = source.offsets()[row];
        int length = keys.offsets()[number + 1] - start;
        int last = length - Long.BYTES;
        if (source.offsets()[row + 1] - other != length || last < 0 || last > Long.BYTES) {
            return KeyEncoder.compare(keys, number, source, row) == 0;
        }
        // Most keys are one number, which two words cover.
        return LittleEndian.getLong(keys.data(), start) == LittleEndian.getLong(source.data(), other)
                && LittleEndian.getLong(keys.data(), start + last) == LittleEndian.getLong(source.data(), other + last);
    }

    private void grow() {
        // While memory hardly matters, larger steps place each key less often.
        slots = new int[slots.length * (slots.length < 1 << 16 ? 8 : 2)];
        int mask = slots.length - 1;
        for (int number = 0; number < keys.size(); number++) {
            int hash = hash(keys, number);
            int slot = hash & mask;
            while (slots[slot] != 0) {
                slot = (slot + 1) & mask;
            }
            slots[slot] = (hash & ~mask) | (number + 1);
        }
    }

    private static int hash(BytesVector source, int row) {
        byte[] bytes = source.data();
        int at = source.offsets()[row];
        int end = source.offsets()[row + 1];
        long hash = (long) end - at;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            hash = mix(hash ^ LittleEndian.getLong(bytes, at));
        }
        return (int) mix(mix(hash ^ LittleEndian.getPrefix(bytes, at, end - at)));
    }

    private static long mix(long value) {
        long product = value * MULTIPLIER;
        return product ^ (product >>> 32);
    }
}
