package dev.thaw.internal.data.encoding;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.Arrays;
import java.util.List;

/**
 * Encodes primitive fields as bytes that sort like the values, nulls first. No key is a prefix of
 * another, and widening a type does not change the bytes. File names and Flink state depend on
 * hashes of these bytes, so the encoding must never change.
 */
public final class KeyCodec {
  private static final int NULL = 0;
  private static final int PRESENT = 1;
  private static final int ZERO = 0x80;

  private final List<Leaf> leaves;
  private final Type.Kind[] kinds;

  /** Writes the key of one row of a batch. */
  public interface Encoder {
    void encode(int row, ByteBuilder out);

    /** Replaces the buffer's content with the row's key, and returns the buffer. */
    default ByteBuilder keyOf(int row, ByteBuilder buffer) {
      buffer.truncate(0);
      encode(row, buffer);
      return buffer;
    }
  }

  public KeyCodec(StructType columns, List<Integer> fieldIds) {
    leaves = fieldIds.stream().map(id -> Leaf.of(columns, id)).toList();
    kinds = leaves.stream().map(leaf -> leaf.type().kind()).toArray(Type.Kind[]::new);
  }

  public List<Field> fields() {
    return leaves.stream().map(Leaf::field).toList();
  }

  /** See {@link KeyHash#signature}. */
  public String signature() {
    return KeyHash.signature(fields());
  }

  /** The encoder stays valid while the batch is cleared and refilled. */
  public Encoder over(Batch batch) {
    Vector[] vectors = vectorsOf(batch);

    return (row, out) -> {
      for (int i = 0; i < vectors.length; i++) {
        encode(kinds[i], vectors[i], row, out);
      }
    };
  }

  public KeyColumns columnsOf(Batch batch) {
    return new KeyColumns(vectorsOf(batch), kinds, batch.size());
  }

  private Vector[] vectorsOf(Batch batch) {
    Vector[] vectors = new Vector[leaves.size()];
    Arrays.setAll(vectors, i -> leaves.get(i).in(batch));
    return vectors;
  }

  private static void encode(Type.Kind kind, Vector vector, int row, ByteBuilder out) {
    if (vector.isNull(row)) {
      out.putByte(NULL);
    } else if (kind == Type.Kind.DOUBLE) {
      putDouble(Double.longBitsToDouble(((LongVector) vector).get(row)), out);
    } else if (kind == Type.Kind.FLOAT) {
      putDouble(Float.intBitsToFloat(((IntVector) vector).get(row)), out);
    } else if (vector instanceof LongVector longs) {
      putInteger(longs.get(row), out);
    } else if (vector instanceof IntVector ints) {
      putInteger(ints.get(row), out);
    } else if (kind == Type.Kind.DECIMAL) {
      putWideInteger((BytesVector) vector, row, out);
    } else {
      putBytes((BytesVector) vector, row, out);
    }
  }

  /**
   * Writes a sign and length byte, then the significant bytes. Small keys then fit in eight bytes,
   * which sort fastest.
   */
  private static void putInteger(long value, ByteBuilder out) {
    int length = (Long.SIZE + 7 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / 8;
    out.putByte(value < 0 ? ZERO - 1 - length : ZERO + length);
    out.putLong(value << (8 * (Long.BYTES - length)));
    out.truncate(out.length() - Long.BYTES + length);
  }

  private static void putWideInteger(BytesVector vector, int row, ByteBuilder out) {
    byte[] data = vector.data();
    int start = vector.start(row);
    int sign = data[start] >> 7;
    while (start < vector.end(row) && data[start] == sign) {
      start++;
    }
    int length = vector.end(row) - start;
    out.putByte(sign < 0 ? ZERO - 1 - length : ZERO + length);
    out.put(data, start, length);
  }

  private static void putDouble(double value, ByteBuilder out) {
    long bits = Double.doubleToLongBits(value);
    out.putByte(PRESENT);
    out.putLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
  }

  /** Two zeros end the value, so a zero inside it is followed by 0xFF. */
  private static void putBytes(BytesVector vector, int row, ByteBuilder out) {
    byte[] data = vector.data();
    int start = vector.start(row);
    int end = vector.end(row);
    out.putByte(PRESENT);
    for (int i = start; i < end; i++) {
      if (data[i] == 0) {
        out.put(data, start, i + 1 - start);
        out.putByte(0xFF);
        start = i + 1;
      }
    }
    out.put(data, start, end - start);
    out.putByte(0);
    out.putByte(0);
  }
}
