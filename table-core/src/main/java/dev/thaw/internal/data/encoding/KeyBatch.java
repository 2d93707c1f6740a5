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
    if (size == positions.length) {
      fingerprints = Arrays.copyOf(fingerprints, 2 * size);
      starts = Arrays.copyOf(starts, 2 * size + 1);
      positions = Arrays.copyOf(positions, 2 * size);
    }
    if (!Fingerprint.isWholeKey(fingerprint)) {
      longKeys.put(key.array(), 0, key.length());
    }
    fingerprints[size] = fingerprint;
    positions[size++] = position;
    starts[size] = longKeys.length();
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
