package dev.thaw.internal.data.value;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;

/** Decimals in files and vectors: unscaled, as a long or as big-endian two's complement. */
public final class Decimals {
  /** The bytes per value of a decimal in a {@link BytesVector}. */
  public static final int WIDE_BYTES = 16;

  private Decimals() {}

  /** The fewest bytes that hold every value of this many digits. */
  public static int bytesFor(int precision) {
    return BigInteger.TEN.pow(precision).subtract(BigInteger.ONE).bitLength() / 8 + 1;
  }

  /** The value sign-extended to {@code length} bytes. */
  public static byte[] toFixed(BigInteger unscaled, int length) {
    byte[] minimal = unscaled.toByteArray();
    if (minimal.length > length) {
      throw new InvalidInputException(
          "The unscaled decimal "
              + unscaled
              + " does not fit its column. Widen the column's precision.");
    }
    byte[] fixed = new byte[length];
    Arrays.fill(fixed, 0, length - minimal.length, (byte) (unscaled.signum() < 0 ? -1 : 0));
    System.arraycopy(minimal, 0, fixed, length - minimal.length, minimal.length);
    return fixed;
  }

  /** Whether a number keeps its value when only its last {@code length} bytes are kept. */
  public static boolean fits(byte[] bytes, int start, int end, int length) {
    for (int i = start; i < end - length; i++) {
      if (bytes[i] != bytes[end - length] >> 7) {
        return false;
      }
    }
    return true;
  }

  /**
   * Appends a number of at least one byte to either kind of decimal vector. Returns false if it is
   * too large for the vector.
   */
  public static boolean tryAppend(Vector vector, byte[] bytes, int start, int end) {
    int width = vector instanceof LongVector ? Long.BYTES : WIDE_BYTES;
    int first = Math.max(start, end - width);
    if (!fits(bytes, start, end, width)) {
      return false;
    } else if (vector instanceof LongVector longs) {
      long value = bytes[first];
      for (int at = first + 1; at < end; at++) {
        value = (value << 8) | (bytes[at] & 0xFF);
      }
      longs.append(value);
    } else {
      BytesVector wide = (BytesVector) vector;
      int at = wide.appendUnfilled(WIDE_BYTES);
      int padded = at + WIDE_BYTES - (end - first);
      Arrays.fill(wide.data(), at, padded, (byte) (bytes[first] >> 7));
      System.arraycopy(bytes, first, wide.data(), padded, end - first);
    }
    return true;
  }

  /** The value at a row that is not null, in either kind of decimal vector. */
  public static BigDecimal get(Vector vector, int row, int scale) {
    return vector instanceof LongVector longs
        ? BigDecimal.valueOf(longs.get(row), scale)
        : new BigDecimal(new BigInteger(((BytesVector) vector).copy(row)), scale);
  }

  /** Appends a value that has the column's scale to either kind of decimal vector. */
  public static void append(Vector vector, BigDecimal value) {
    if (vector instanceof LongVector longs) {
      longs.append(value.unscaledValue().longValueExact());
    } else {
      ((BytesVector) vector).append(toFixed(value.unscaledValue(), WIDE_BYTES));
    }
  }
}
