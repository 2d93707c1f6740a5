package dev.thaw.internal.data.encoding;

import java.util.Arrays;

/** A batch of keys for a {@link KeyMap}, each with the position of its row. */
public final class KeyBatch {
  private final ByteBuilder longKeys = new ByteBuilder();
  private long[] fingerprints = new long[16];
  private int[] starts = new int[17];
  private int[] positions = new int[16];
  private int size;

  public int size() {
    return size;
  }

  public int position(int index) {
    return positions[index];
  }

  public void clear() {
    longKeys.truncate(0);
    size = 0;
  }

  public void add(ByteBuilder key, int position) {
    long fingerprint = Fingerprint.of(key);
    if (!Fingerprint.isWholeKey(fingerprint)) {
      longKeys.put(key.array(), 0, key.length());
    }
    endKey(fingerprint, position);
  }

  public void add(KeyBatch other, int index) {
    longKeys.put(other.array(), other.start(index), other.length(index));
    endKey(other.fingerprints[index], other.positions[index]);
  }

  /** Appends a key and its position for {@link #addStored}, in this process only. */
  public void store(int index, ByteBuilder target) {
    target.putLong(fingerprints[index]);
    target.putInt(positions[index]);
    target.putCount(length(index));
    target.put(array(), start(index), length(index));
  }

  public void addStored(ByteReader source) {
    long fingerprint = source.getLong();
    int position = source.getInt();
    int length = source.getCount();
    longKeys.put(source.array(), source.skip(length), length);
    endKey(fingerprint, position);
  }

  private void endKey(long fingerprint, int position) {
    if (size == positions.length) {
      fingerprints = Arrays.copyOf(fingerprints, 2 * size);
      starts = Arrays.copyOf(starts, 2 * size + 1);
      positions = Arrays.copyOf(positions, 2 * size);
    }
    fingerprints[size] = fingerprint;
    positions[size++] = position;
    starts[size] = longKeys.length();
  }

  /** The half of a key's hash that a {@link KeyMap} does not use. */
  public int hash(int index) {
    return (int) Fingerprint.hash(fingerprints[index]);
  }

  long fingerprint(int index) {
    return fingerprints[index];
  }

  /** The bytes of the keys that are too long to fit in a fingerprint. */
  byte[] array() {
    return longKeys.array();
  }

  int start(int index) {
    return starts[index];
  }

  int length(int index) {
    return starts[index + 1] - starts[index];
  }
}
