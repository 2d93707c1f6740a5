package dev.thaw.internal.data.spill;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import java.util.Arrays;
import java.util.function.Predicate;

/**
 * A pull of records, each a key followed by a value. The current one is valid until the next call.
 */
public abstract class Records {
  /** A stored record starts with its key's length and its own. */
  static final int HEADER_BYTES = 2 * Integer.BYTES;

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

  /** Of the key and the value together. */
  public final int length() {
    return length;
  }

  public final boolean hasValue() {
    return length > keyLength;
  }

  /** The records that pass a test, which sees each once and in order. */
  public final Records filter(Predicate<Records> keep) {
    Records all = this;
    return new Records() {
      @Override
      public boolean next() {
        while (all.next()) {
          if (keep.test(all)) {
            show(all);
            return true;
          }
        }
        return false;
      }
    };
  }

  /** Makes another's current record this one's. */
  final void show(Records other) {
    array = other.array;
    keyStart = other.keyStart;
    keyLength = other.keyLength;
    length = other.length;
  }

  final void storeIn(ByteBuilder target) {
    target.putInt(keyLength);
    target.putInt(length);
    target.put(array, keyStart, length);
  }

  /** Makes a stored record the current one. */
  final void showStored(byte[] bytes, int start) {
    array = bytes;
    keyLength = ByteReader.intAt(bytes, start);
    length = ByteReader.intAt(bytes, start + Integer.BYTES);
    keyStart = start + HEADER_BYTES;
  }

  final int compareKeys(Records other) {
    return Arrays.compareUnsigned(
        array, keyStart, valueStart(), other.array, other.keyStart, other.valueStart());
  }
}
