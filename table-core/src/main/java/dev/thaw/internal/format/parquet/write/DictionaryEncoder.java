package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.internal.format.parquet.encoding.RleEncoder;
import java.util.Arrays;

/** Dictionary-encodes a chunk while that saves space. It compares bits, so -0.0 is not 0.0. */
final class DictionaryEncoder {
  private static final int SAMPLE = 4096;
  private static final int MAX_DISTINCT_IN_SAMPLE = SAMPLE * 95 / 100;
  private static final long MIXER = 0x9E3779B97F4A7C15L;
  private static final int[] EMPTY = {};

  private final int width;
  private final int maxBytes;
  private final ByteBuilder entries = new ByteBuilder();
  private int count;
  private boolean disabled;
  // Open addressing: a slot holds an id plus one, or zero.
  private int[] table = EMPTY;
  private int[] starts = EMPTY;
  private int[] hashes = EMPTY;

  DictionaryEncoder(WrittenColumn column, int maxBytes) {
    this.width = column.width();
    this.maxBytes = maxBytes;
    this.disabled = column.physical() == Physical.BOOLEAN;
  }

  /** The dictionary page's content. */
  ByteBuilder entries() {
    return entries;
  }

  int count() {
    return count;
  }

  long heapBytes() {
    return entries.array().length
        + (long) Integer.BYTES * (table.length + starts.length + hashes.length);
  }

  /** Writes a page's ids. Once it returns false, it writes nothing for this or any later page. */
  boolean encode(PlainValues values, ByteBuilder page) {
    if (disabled) {
      return false;
    }
    int countBefore = count;
    int bytesBefore = entries.length();
    int[] ids = new int[values.count()];
    if (assignIds(values.bytes().array(), ids)) {
      int bitWidth = RleEncoder.bitWidth(Math.max(1, count - 1));
      long encodedBytes = entries.length() - bytesBefore + (long) ids.length * bitWidth / Byte.SIZE;
      if (encodedBytes < values.bytes().length() || (ids.length == 0 && count > 0)) {
        page.putByte(bitWidth);
        RleEncoder.encode(ids, ids.length, bitWidth, page);
        return true;
      }
    }
    disabled = true;
    count = countBefore;
    entries.truncate(bytesBefore);
    table = EMPTY;
    starts = EMPTY;
    hashes = EMPTY;
    return false;
  }

  private boolean assignIds(byte[] data, int[] ids) {
    boolean firstPage = count == 0;
    for (int i = 0, at = 0; i < ids.length; i++) {
      int length = width > 0 ? width : Integer.BYTES + LittleEndian.getInt(data, at);
      if (length > maxBytes) {
        return false;
      }
      ids[i] = isNumber() ? idOfNumber(data, at) : idOf(data, at, length);
      at += length;
      if (entries.length() > maxBytes
          || (firstPage && i == SAMPLE && count > MAX_DISTINCT_IN_SAMPLE)) {
        return false;
      }
    }
    return true;
  }

  private int idOf(byte[] data, int at, int length) {
    if (count == starts.length) {
      grow();
    }
    int hash = hash(data, at, length);
    int mask = table.length - 1;
    int slot = hash & mask;
    for (; table[slot] != 0; slot = (slot + 1) & mask) {
      int id = table[slot] - 1;
      if (hashes[id] == hash && matches(starts[id], data, at, length)) {
        return id;
      }
    }
    return add(slot, hash, data, at, length);
  }

  /** Whether a value can be compared as one int or long, whatever its type. */
  private boolean isNumber() {
    return width == Integer.BYTES || width == Long.BYTES;
  }

  private int idOfNumber(byte[] data, int at) {
    if (count == starts.length) {
      grow();
    }
    long number = numberAt(data, at);
    int hash = (int) mix(mix(number));
    int mask = table.length - 1;
    int slot = hash & mask;
    for (; table[slot] != 0; slot = (slot + 1) & mask) {
      int id = table[slot] - 1;
      if (numberAt(entries.array(), id * width) == number) {
        return id;
      }
    }
    return add(slot, hash, data, at, width);
  }

  private long numberAt(byte[] data, int at) {
    return width == Long.BYTES ? LittleEndian.getLong(data, at) : LittleEndian.getInt(data, at);
  }

  private int add(int slot, int hash, byte[] data, int at, int length) {
    starts[count] = entries.length();
    hashes[count] = hash;
    entries.put(data, at, length);
    table[slot] = ++count;
    return count - 1;
  }

  /** A value of varying width includes its length, so equal bytes mean equal values. */
  private boolean matches(int start, byte[] data, int at, int length) {
    byte[] known = entries.array();
    if (length > entries.length() - start) {
      return false;
    } else if (length > 2 * Long.BYTES) {
      return Arrays.equals(known, start, start + length, data, at, at + length);
    }
    int tail = Math.max(0, length - Long.BYTES);
    return LittleEndian.getUpToLong(known, start, length)
            == LittleEndian.getUpToLong(data, at, length)
        && LittleEndian.getUpToLong(known, start + tail, length)
            == LittleEndian.getUpToLong(data, at + tail, length);
  }

  private static int hash(byte[] data, int start, int length) {
    // The first and last eight bytes may overlap, which avoids branches for short values.
    int tail = start + Math.max(0, length - Long.BYTES);
    long hash = mix(LittleEndian.getUpToLong(data, start, length));
    for (int at = start + Long.BYTES; at < tail; at += Long.BYTES) {
      hash = mix(hash + LittleEndian.getLong(data, at));
    }
    return (int) mix(hash + LittleEndian.getUpToLong(data, tail, length));
  }

  private static long mix(long value) {
    long product = value * MIXER;
    return product ^ (product >>> 32);
  }

  private void grow() {
    int capacity = Math.max(16, 2 * count);
    starts = Arrays.copyOf(starts, capacity);
    hashes = Arrays.copyOf(hashes, capacity);
    table = new int[2 * capacity];
    int mask = table.length - 1;
    for (int id = 0; id < count; id++) {
      int slot = hashes[id] & mask;
      while (table[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      table[slot] = id + 1;
    }
  }
}
