package dev.thaw.internal.data.encoding;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Type;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Hashes and compares the keys of a batch in their vectors, which is cheaper than encoding. */
public final class KeyColumns {
  // Hashed instead of a null or a NaN, so that neither collides with zero.
  private static final long NO_VALUE = 0x9E3779B97F4A7C15L;

  private final Vector[] vectors;
  private final Type.Kind[] kinds;
  private final int size;
  private long @Nullable [] cachedHashes;

  KeyColumns(Vector[] vectors, Type.Kind[] kinds, int size) {
    this.vectors = vectors;
    this.kinds = kinds;
    this.size = size;
  }

  public int size() {
    return size;
  }

  /**
   * Keys with equal encodings have equal hashes. Unlike {@link KeyHash}, these hashes are never
   * stored, so they may change between releases.
   */
  long[] hashes() {
    if (cachedHashes != null) {
      return cachedHashes;
    }
    long[] hashes = new long[size];
    for (int i = 0; i < vectors.length; i++) {
      if (vectors[i] instanceof LongVector longs) {
        hashLongs(longs, kinds[i] == Type.Kind.DOUBLE, hashes);
      } else if (vectors[i] instanceof IntVector ints) {
        hashInts(ints, kinds[i] == Type.Kind.FLOAT, hashes);
      } else {
        hashBytes((BytesVector) vectors[i], hashes);
      }
    }
    cachedHashes = hashes;
    return hashes;
  }

  // In these three methods, a null's slot may hold any value, and all NaNs are the same key.
  private static void hashLongs(LongVector column, boolean floating, long[] hashes) {
    for (int row = 0; row < hashes.length; row++) {
      long value = column.get(row);
      boolean skipped =
          column.isNull(row) || (floating && Double.isNaN(Double.longBitsToDouble(value)));
      hashes[row] = HashCommon.murmurHash3(hashes[row] + (skipped ? NO_VALUE : value));
    }
  }

  private static void hashInts(IntVector column, boolean floating, long[] hashes) {
    for (int row = 0; row < hashes.length; row++) {
      int value = column.get(row);
      boolean skipped =
          column.isNull(row) || (floating && Float.isNaN(Float.intBitsToFloat(value)));
      hashes[row] = HashCommon.murmurHash3(hashes[row] + (skipped ? NO_VALUE : value));
    }
  }

  private static void hashBytes(BytesVector column, long[] hashes) {
    for (int row = 0; row < hashes.length; row++) {
      long value =
          column.isNull(row) ? NO_VALUE : hash(column.data(), column.start(row), column.end(row));
      hashes[row] = HashCommon.murmurHash3(hashes[row] + value);
    }
  }

  private static long hash(byte[] data, int start, int end) {
    long hash = (long) end - start;
    if (end - start < Long.BYTES) {
      for (int at = start; at < end; at++) {
        hash = hash << Byte.SIZE | (data[at] & 0xFF);
      }
      return hash;
    }
    hash = HashCommon.mix(hash);
    for (int at = start; at < end - Long.BYTES; at += Long.BYTES) {
      hash = HashCommon.mix(hash ^ ByteReader.longAt(data, at));
    }
    return hash ^ ByteReader.longAt(data, end - Long.BYTES);
  }

  /** Whether two keys of one codec have the same bits. Two NaNs may differ and still be one key. */
  public boolean hasSameBits(int row, KeyColumns other, int otherRow) {
    for (int i = 0; i < vectors.length; i++) {
      if (!hasSameBits(vectors[i], row, other.vectors[i], otherRow)) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasSameBits(Vector one, int row, Vector other, int otherRow) {
    if (one.isNull(row) || other.isNull(otherRow)) {
      return one.isNull(row) && other.isNull(otherRow);
    } else if (one instanceof LongVector longs) {
      return longs.get(row) == ((LongVector) other).get(otherRow);
    } else if (one instanceof IntVector ints) {
      return ints.get(row) == ((IntVector) other).get(otherRow);
    }
    BytesVector left = (BytesVector) one;
    BytesVector right = (BytesVector) other;
    return Arrays.equals(
        left.data(),
        left.start(row),
        left.end(row),
        right.data(),
        right.start(otherRow),
        right.end(otherRow));
  }
}
