package dev.thaw.internal.data.encoding;

import it.unimi.dsi.fastutil.HashCommon;

/**
 * A key as one non-zero long. A key of up to seven bytes is stored in it whole. For a longer key it
 * is negative, with a hash in its high half. Fingerprints are never persisted.
 */
final class Fingerprint {
  private static final long HIGH_HALF = -1L << 32;

  private Fingerprint() {}

  static long of(ByteBuilder key) {
    byte[] bytes = key.array();
    int length = key.length();
    if (length < Long.BYTES) {
      // A builder's array is never shorter than a long.
      return (length + 1L) << 56 | (ByteReader.longAt(bytes, 0) >>> 8) >>> (56 - 8 * length);
    }
    long hash = length;
    for (int at = 0; at < length - Long.BYTES; at += Long.BYTES) {
      hash = HashCommon.mix(hash ^ ByteReader.longAt(bytes, at));
    }
    hash = HashCommon.murmurHash3(hash ^ ByteReader.longAt(bytes, length - Long.BYTES));
    return (hash & HIGH_HALF) | Long.MIN_VALUE;
  }

  static boolean isWholeKey(long fingerprint) {
    return fingerprint > 0;
  }

  /** Clears the low half of a long key's fingerprint, where {@link KeyMap} stores an offset. */
  static long withoutOffset(long marked) {
    return marked < 0 ? marked & HIGH_HALF : marked;
  }

  static long hash(long fingerprint) {
    return HashCommon.murmurHash3(fingerprint);
  }
}
