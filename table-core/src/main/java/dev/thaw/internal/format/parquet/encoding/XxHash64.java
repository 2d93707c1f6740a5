package dev.thaw.internal.format.parquet.encoding;

/** The XXH64 hash with seed 0, which Parquet's bloom filters use. */
public final class XxHash64 {
  private static final long PRIME_1 = 0x9E3779B185EBCA87L;
  private static final long PRIME_2 = 0xC2B2AE3D27D4EB4FL;
  private static final long PRIME_3 = 0x165667B19E3779F9L;
  private static final long PRIME_4 = 0x85EBCA77C2B2AE63L;
  private static final long PRIME_5 = 0x27D4EB2F165667C5L;
  private static final int STRIPE_BYTES = 32;

  private XxHash64() {}

  /** The hash of a number's four little-endian bytes. */
  public static long ofInt(int value) {
    return avalanche(withInt(PRIME_5 + Integer.BYTES, value));
  }

  /** The hash of a number's eight little-endian bytes. */
  public static long ofLong(long value) {
    return avalanche(withLong(PRIME_5 + Long.BYTES, value));
  }

  public static long of(byte[] data, int start, int length) {
    int end = start + length;
    int at = end - length % STRIPE_BYTES;
    long hash = (at > start ? ofStripes(data, start, at) : PRIME_5) + length;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      hash = withLong(hash, LittleEndian.getLong(data, at));
    }
    if (at <= end - Integer.BYTES) {
      hash = withInt(hash, LittleEndian.getInt(data, at));
      at += Integer.BYTES;
    }
    for (; at < end; at++) {
      hash = Long.rotateLeft(hash ^ ((data[at] & 0xFF) * PRIME_5), 11) * PRIME_1;
    }
    return avalanche(hash);
  }

  @SuppressWarnings("ConstantOverflow") // The arithmetic is modulo 2^64.
  private static long ofStripes(byte[] data, int start, int end) {
    long a = PRIME_1 + PRIME_2;
    long b = PRIME_2;
    long c = 0;
    long d = -PRIME_1;
    for (int at = start; at < end; at += STRIPE_BYTES) {
      a = round(a, LittleEndian.getLong(data, at));
      b = round(b, LittleEndian.getLong(data, at + 8));
      c = round(c, LittleEndian.getLong(data, at + 16));
      d = round(d, LittleEndian.getLong(data, at + 24));
    }
    long hash =
        Long.rotateLeft(a, 1)
            + Long.rotateLeft(b, 7)
            + Long.rotateLeft(c, 12)
            + Long.rotateLeft(d, 18);
    return merge(merge(merge(merge(hash, a), b), c), d);
  }

  private static long round(long state, long input) {
    return Long.rotateLeft(state + input * PRIME_2, 31) * PRIME_1;
  }

  private static long merge(long hash, long state) {
    return (hash ^ round(0, state)) * PRIME_1 + PRIME_4;
  }

  private static long withLong(long hash, long value) {
    return Long.rotateLeft(hash ^ round(0, value), 27) * PRIME_1 + PRIME_4;
  }

  private static long withInt(long hash, int value) {
    return Long.rotateLeft(hash ^ (Integer.toUnsignedLong(value) * PRIME_1), 23) * PRIME_2
        + PRIME_3;
  }

  private static long avalanche(long hash) {
    long mixed = (hash ^ (hash >>> 33)) * PRIME_2;
    mixed = (mixed ^ (mixed >>> 29)) * PRIME_3;
    return mixed ^ (mixed >>> 32);
  }
}
