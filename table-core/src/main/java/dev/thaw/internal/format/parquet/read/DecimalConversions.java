package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.schema.DecimalType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Decimals from each physical type to a long or to 16 bytes. */
final class DecimalConversions {
  private DecimalConversions() {}

  static @Nullable ValueConversion find(StoredColumn column, DecimalType type) {
    if (column.scale() != type.scale() || column.precision() > type.precision()) {
      return null;
    }
    boolean wide = type.precision() > Vector.MAX_LONG_DIGITS;
    return switch (column.physical()) {
      case INT32 ->
          wide ? DecimalConversions::integersToWide : ValueConversions.mapping(value -> value);
      case INT64 -> wide ? DecimalConversions::integersToWide : ValueConversion.NONE;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> {
        if (wide && column.width() == Decimals.WIDE_BYTES) {
          yield ValueConversion.NONE;
        }
        yield wide ? DecimalConversions::bytesToWide : DecimalConversions::bytesToLong;
      }
      case BOOLEAN, INT96, FLOAT, DOUBLE -> null;
    };
  }

  private static void integersToWide(Vector stored, Vector target) {
    BytesVector wide = (BytesVector) target;
    for (int i = 0; i < stored.size(); i++) {
      long value = ValueConversions.integerAt(stored, i);
      int at = wide.appendUnfilled(Decimals.WIDE_BYTES);
      LittleEndian.putLong(wide.data(), at, value >> 63);
      LittleEndian.putLong(wide.data(), at + Long.BYTES, Long.reverseBytes(value));
    }
  }

  private static void bytesToWide(Vector stored, Vector target) {
    BytesVector bytes = (BytesVector) stored;
    BytesVector wide = (BytesVector) target;
    for (int i = 0; i < bytes.size(); i++) {
      int start = significantStart(bytes, i, Decimals.WIDE_BYTES);
      int length = bytes.end(i) - start;
      int at = wide.appendUnfilled(Decimals.WIDE_BYTES);
      int padded = at + Decimals.WIDE_BYTES - length;
      Arrays.fill(wide.data(), at, padded, (byte) (bytes.data()[start] >> 7));
      System.arraycopy(bytes.data(), start, wide.data(), padded, length);
    }
  }

  private static void bytesToLong(Vector stored, Vector target) {
    BytesVector bytes = (BytesVector) stored;
    byte[] data = bytes.data();
    for (int i = 0; i < bytes.size(); i++) {
      int start = significantStart(bytes, i, Long.BYTES);
      long value = data[start];
      for (int at = start + 1; at < bytes.end(i); at++) {
        value = (value << 8) | (data[at] & 0xFF);
      }
      ((LongVector) target).append(value);
    }
  }

  /** The offset of the last {@code room} bytes. Any earlier bytes must be sign extension. */
  private static int significantStart(BytesVector bytes, int row, int room) {
    MalformedException.check(bytes.length(row) > 0, "a decimal has no bytes");
    int start = Math.max(bytes.start(row), bytes.end(row) - room);
    for (int at = bytes.start(row); at < start; at++) {
      if (bytes.data()[at] != bytes.data()[start] >> 7) {
        throw new ArithmeticException("decimal overflow");
      }
    }
    return start;
  }
}
