package dev.thaw.internal.data.encoding;

import java.util.Arrays;

/**
 * An open-addressing map from byte strings to longs, with no object per entry. An entry's number is
 * valid until the next {@code add}.
 */
public final class KeyMap {
  // Memory budgets are often powers of two, which a power-of-two table would just exceed.
  private static final int FIRST_CAPACITY = 12;

  // Each key is preceded by its length.
  private final ByteBuilder longKeys = new ByteBuilder();
  // Pairs of a fingerprint and a value, so that a short key costs one cache miss. The low half of a
  // long key's fingerprint is its offset in longKeys.
  private long[] slots;
  private int size;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loads.
  private long touched;

  public KeyMap() {
    this(FIRST_CAPACITY);
  }

  private KeyMap(int capacity) {
    slots = new long[2 * capacity];
  }

  public int size() {
    return size;
  }

  private int capacity() {
    return slots.length / 2;
  }

  public long retainedBytes() {
    return longKeys.array().length + (long) Long.BYTES * slots.length;
  }

  /** A lower bound on the growth of {@link #retainedBytes} if this many keys are added. */
  public long growthFor(int keys) {
    return size + keys > maxKeys() ? (long) Long.BYTES * slots.length : 0;
  }

  private int maxKeys() {
    return capacity() / 4 * 3;
  }

  /** The entry of a key, or -1. */
  public int find(ByteBuilder key) {
    return find(Fingerprint.of(key), key.array(), 0, key.length());
  }

  public int find(KeyBatch keys, int index) {
    return find(keys.fingerprint(index), keys.array(), keys.start(index), keys.length(index));
  }

  /** The entry of a key, which is added with {@code initial} if it is new. */
  public int add(ByteBuilder key, long initial) {
    return add(Fingerprint.of(key), key.array(), 0, key.length(), initial);
  }

  public int add(KeyBatch keys, int index, long initial) {
    return add(
        keys.fingerprint(index), keys.array(), keys.start(index), keys.length(index), initial);
  }

  public long value(int entry) {
    return slots[2 * entry + 1];
  }

  public void setValue(int entry, long value) {
    slots[2 * entry + 1] = value;
  }

  /** Loads the keys' slots into the CPU cache. In so tight a loop, the cache misses overlap. */
  public void prefetch(KeyBatch keys) {
    long sum = 0;
    for (int i = 0; i < keys.size(); i++) {
      sum += slots[2 * firstSlot(keys.fingerprint(i))];
    }
    touched = sum;
    if (longKeys.length() > 0) {
      prefetchLongKeys(keys);
    }
  }

  private void prefetchLongKeys(KeyBatch keys) {
    int[] offsets = new int[keys.size()];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = likelyOffset(keys.fingerprint(i));
    }
    byte[] known = longKeys.array();
    long sum = 0;
    for (int i = 0; i < offsets.length; i++) {
      int end = offsets[i] + Integer.BYTES + keys.length(i);
      sum += known[offsets[i]] + known[Math.min(end, known.length) - 1];
    }
    touched = sum;
  }

  /** The offset of the first long key with this fingerprint, or zero. */
  private int likelyOffset(long fingerprint) {
    int entry = firstSlot(fingerprint);
    while (slots[2 * entry] != 0 && Fingerprint.withoutOffset(slots[2 * entry]) != fingerprint) {
      entry = after(entry);
    }
    return slots[2 * entry] < 0 ? (int) slots[2 * entry] : 0;
  }

  /** Counts the keys whose value differs from this one. */
  public int countOtherThan(long value) {
    int count = 0;
    for (int entry = 0; entry < capacity(); entry++) {
      count += slots[2 * entry] != 0 && value(entry) != value ? 1 : 0;
    }
    return count;
  }

  /** A copy without the keys that have this value. */
  public KeyMap without(long value) {
    KeyMap rest = new KeyMap(FIRST_CAPACITY + 3 * countOtherThan(value));
    byte[] bytes = longKeys.array();
    for (int entry = 0; entry < capacity(); entry++) {
      long held = slots[2 * entry];
      if (held != 0 && value(entry) != value) {
        int at = held < 0 ? (int) held : 0;
        rest.add(
            Fingerprint.withoutOffset(held),
            bytes,
            at + Integer.BYTES,
            ByteReader.intAt(bytes, at),
            value(entry));
      }
    }
    return rest;
  }

  private int find(long fingerprint, byte[] bytes, int start, int length) {
    int entry = slotOf(fingerprint, bytes, start, length);
    return slots[2 * entry] == 0 ? -1 : entry;
  }

  private int add(long fingerprint, byte[] bytes, int start, int length, long initial) {
    if (size >= maxKeys()) {
      grow();
    }
    int entry = slotOf(fingerprint, bytes, start, length);
    if (slots[2 * entry] == 0) {
      slots[2 * entry] = fingerprint;
      if (!Fingerprint.isWholeKey(fingerprint)) {
        slots[2 * entry] |= longKeys.length();
        longKeys.putInt(length);
        longKeys.put(bytes, start, length);
      }
      setValue(entry, initial);
      size++;
    }
    return entry;
  }

  private int slotOf(long fingerprint, byte[] bytes, int start, int length) {
    for (int entry = firstSlot(fingerprint); ; entry = after(entry)) {
      long held = slots[2 * entry];
      if (held == 0
          || (Fingerprint.withoutOffset(held) == fingerprint
              && (Fingerprint.isWholeKey(fingerprint) || isAt((int) held, bytes, start, length)))) {
        return entry;
      }
    }
  }

  private boolean isAt(int offset, byte[] bytes, int start, int length) {
    byte[] known = longKeys.array();
    int from = offset + Integer.BYTES;
    return Arrays.equals(
        known, from, from + ByteReader.intAt(known, offset), bytes, start, start + length);
  }

  private int firstSlot(long fingerprint) {
    return KeyHash.part((int) (Fingerprint.hash(fingerprint) >>> 32), capacity());
  }

  private int after(int entry) {
    return entry + 1 == capacity() ? 0 : entry + 1;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[Math.multiplyExact(2, old.length)];
    for (int at = 0; at < old.length; at += 2) {
      if (old[at] != 0) {
        int entry = firstSlot(Fingerprint.withoutOffset(old[at]));
        while (slots[2 * entry] != 0) {
          entry = after(entry);
        }
        slots[2 * entry] = old[at];
        setValue(entry, old[at + 1]);
      }
    }
  }
}
