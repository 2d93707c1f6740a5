package dev.thaw.internal.sort;

import java.util.Arrays;

/**
 * A pull of records, each a key followed by a value. The current one is valid until the next call.
 */
public abstract class Records {
  byte[] array = {};
  int keyStart;
  int keyLength;
  int length;

  /** Moves to the next record, and says whether there is one. */
  public abstract boolean next();

  public final byte[] array() {
    return array;
  }

  public final int keyStart() {
    return keyStart;
  }

  public final int keyLength() {
    return keyLength;
  }

  public final int valueStart() {
    return keyStart + keyLength;
  }

  final int compareKeys(Records other) {
    return Arrays.compareUnsigned(
        array, keyStart, valueStart(), other.array, other.keyStart, other.valueStart());
  }
}
