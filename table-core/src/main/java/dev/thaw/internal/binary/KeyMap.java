package dev.thaw.internal.binary;

import java.util.Arrays;
import org.apache.commons.codec.digest.MurmurHash3;

/** Byte strings with a long each, open-addressed and without an object per entry. */
public final class KeyMap {
  private final ByteBuilder keys = new ByteBuilder();
  // A slot holds a key's hash in its high half and the entry's number plus one in its low half.
  private long[] slots = new long[64];
  private int[] keyStarts = new int[33];
  private long[] values = new long[32];
  private int size;

  public int size() {
    return size;
  }

  public long retainedBytes() {
    return keys.array().length + 8L * slots.length + 12L * values.length;
  }

  /** The entry of a key, or -1. */
  public int find(ByteBuilder key) {
    return (int) slots[slotOf(key, hash(key))] - 1;
  }

  /** The entry of a key, which is added with {@code initial} if it is new. */
  public int add(ByteBuilder key, long initial) {
    int hash = hash(key);
    int slot = slotOf(key, hash);
    if (slots[slot] != 0) {
      return (int) slots[slot] - 1;
    }
    keys.put(key.array(), 0, key.length());
    values[size++] = initial;
    keyStarts[size] = keys.length();
    slots[slot] = ((long) hash << 32) | size;
    if (size == values.length) {
      grow();
    }
    return size - 1;
  }

  public long value(int entry) {
    return values[entry];
  }

  public void setValue(int entry, long value) {
    values[entry] = value;
  }

  private static int hash(ByteBuilder key) {
    return MurmurHash3.hash32x86(key.array(), 0, key.length(), 0);
  }

  private int slotOf(ByteBuilder key, int hash) {
    int mask = slots.length - 1;
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      int entry = (int) slots[slot] - 1;
      if (entry < 0
          || ((int) (slots[slot] >>> 32) == hash
              && key.contentEquals(
                  keys.array(), keyStarts[entry], keyStarts[entry + 1] - keyStarts[entry]))) {
        return slot;
      }
    }
  }

  private void grow() {
    values = Arrays.copyOf(values, 2 * size);
    keyStarts = Arrays.copyOf(keyStarts, 2 * size + 1);
    long[] old = slots;
    slots = new long[2 * old.length];
    int mask = slots.length - 1;
    for (long taken : old) {
      if (taken != 0) {
        int slot = (int) (taken >>> 32) & mask;
        while (slots[slot] != 0) {
          slot = (slot + 1) & mask;
        }
        slots[slot] = taken;
      }
    }
  }
}
