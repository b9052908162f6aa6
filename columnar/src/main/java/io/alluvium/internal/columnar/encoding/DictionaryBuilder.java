package io.alluvium.internal.columnar.encoding;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** Numbers the distinct 64-bit keys of a segment in order of appearance. It is reused from segment to segment. */
public final class DictionaryBuilder {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final int FIRST_SLOT_BITS = 10;
    private static final int MAX_PROBES = 24;
    private static final int EARLY_VALUES = 1 << 20;

    /**
     * The golden ratio spreads neighbouring keys without a collision. Keys that crowd together under it get a random
     * multiplier instead. Ids do not depend on it.
     */
    private long multiplier;

    /** An open hash table of id + 1, at most an eighth full so that the first probe nearly always decides. */
    private int[] slots = new int[1 << FIRST_SLOT_BITS];

    private int slotBits;
    private long[] keys = new long[1 << FIRST_SLOT_BITS];
    private int[] firstPositions = new int[1 << FIRST_SLOT_BITS];
    private int size;
    private int[] ids = new int[0];
    private int count;
    private int total;

    /** Starts on a segment of so many values. */
    public void reset(int values) {
        total = values;
        size = 0;
        count = 0;
        multiplier = GOLDEN_RATIO;
        rehash(FIRST_SLOT_BITS);
    }

    /** Takes the segment's next values. */
    public void add(long[] values, int from, int to) {
        int needed = count + to - from;
        if (ids.length < needed) {
            // Most dictionaries that are given up are given up early, so room for all ids waits until then.
            ids = Arrays.copyOf(ids, needed <= EARLY_VALUES ? Math.min(total, EARLY_VALUES) : total);
        }
        for (int next = addKnown(values, from, to); next < to; next = addKnown(values, next, to)) {
            insert(values[next], count);
        }
    }

    /** The number of distinct keys. */
    public int size() {
        return size;
    }

    /** The key of each id. */
    public long[] keys() {
        return keys;
    }

    /** The id of each value. */
    public int[] ids() {
        return ids;
    }

    /** Where among the values an id first appears. */
    public int firstPosition(int id) {
        return firstPositions[id];
    }

    public long retainedBytes() {
        return 4L * (slots.length + firstPositions.length + ids.length) + 8L * keys.length;
    }

    /** Takes values up to the first new one, whose index it returns. */
    private int addKnown(long[] values, int from, int to) {
        int mask = (1 << slotBits) - 1;
        int shift = count - from;
        int index = from;
        for (; index < to; index++) {
            long key = values[index];
            int slot = slotOf(key);
            int id = slots[slot] - 1;
            while (id >= 0 && keys[id] != key) {
                slot = (slot + 1) & mask;
                id = slots[slot] - 1;
            }
            if (id < 0) {
                break;
            }
            ids[index + shift] = id;
        }
        count = index + shift;
        return index;
    }

    private void insert(long key, int position) {
        if (size == keys.length) {
            keys = Arrays.copyOf(keys, size * 2);
            firstPositions = Arrays.copyOf(firstPositions, size * 2);
        }
        keys[size] = key;
        firstPositions[size] = position;
        if (place(size++) > MAX_PROBES) {
            multiplier = ThreadLocalRandom.current().nextLong() | 1;
            rehash(slotBits);
        }
        if (size > 1 << (slotBits - 3)) {
            rehash(slotBits + 2);
        }
    }

    private void rehash(int bits) {
        slotBits = bits;
        if (slots.length < 1 << bits) {
            slots = new int[1 << bits];
        } else {
            Arrays.fill(slots, 0, 1 << bits, 0);
        }
        for (int id = 0; id < size; id++) {
            place(id);
        }
    }

    /** Returns how many taken slots it had to pass. */
    private int place(int id) {
        int slot = slotOf(keys[id]);
        int probes = 0;
        for (; slots[slot] != 0; probes++) {
            slot = (slot + 1) & ((1 << slotBits) - 1);
        }
        slots[slot] = id + 1;
        return probes;
    }

    private int slotOf(long key) {
        return (int) ((key * multiplier) >>> (Long.SIZE - slotBits));
    }
}
