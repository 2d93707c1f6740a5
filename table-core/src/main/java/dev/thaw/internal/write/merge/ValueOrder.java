package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Type;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The order of a type's values in vectors. -0.0 comes before 0.0, and NaN last. */
enum ValueOrder {
  INTS,
  LONGS,
  FLOATS,
  DOUBLES,
  BYTES,
  WIDE_DECIMALS;

  static boolean exists(Type type) {
    return !type.isNested() && type.kind() != Type.Kind.UNKNOWN && type.kind() != Type.Kind.OPAQUE;
  }

  static ValueOrder of(Type type) {
    Vector vector = Vector.of(type, 0);
    if (vector instanceof IntVector) {
      return type.isFloatingPoint() ? FLOATS : INTS;
    } else if (vector instanceof LongVector) {
      return type.isFloatingPoint() ? DOUBLES : LONGS;
    }
    return type instanceof DecimalType ? WIDE_DECIMALS : BYTES;
  }

  /** Compares two values that are not null. */
  int compare(Vector left, int leftRow, Vector right, int rightRow) {
    return switch (this) {
      case INTS ->
          Integer.compare(((IntVector) left).get(leftRow), ((IntVector) right).get(rightRow));
      case LONGS ->
          Long.compare(((LongVector) left).get(leftRow), ((LongVector) right).get(rightRow));
      case FLOATS, DOUBLES -> Double.compare(floating(left, leftRow), floating(right, rightRow));
      case BYTES -> compareBytes((BytesVector) left, leftRow, (BytesVector) right, rightRow);
      case WIDE_DECIMALS -> {
        BytesVector one = (BytesVector) left;
        BytesVector other = (BytesVector) right;
        int bySign =
            Byte.compare(one.data()[one.start(leftRow)], other.data()[other.start(rightRow)]);
        yield bySign != 0 ? bySign : compareBytes(one, leftRow, other, rightRow);
      }
    };
  }

  boolean isNaN(Vector vector, int row) {
    return (this == FLOATS || this == DOUBLES) && Double.isNaN(floating(vector, row));
  }

  /** The value in a vector of floats or of doubles. */
  static double floating(Vector vector, int row) {
    return vector instanceof IntVector floats
        ? Float.intBitsToFloat(floats.get(row))
        : Double.longBitsToDouble(((LongVector) vector).get(row));
  }

  /** Whether a primitive value is zero, false, empty or the start of 1970. Null is not. */
  static boolean isZero(Vector vector, int row) {
    if (vector.isNull(row)) {
      return false;
    } else if (vector instanceof BytesVector bytes) {
      return IntStream.range(bytes.start(row), bytes.end(row)).allMatch(i -> bytes.data()[i] == 0);
    }
    return (vector instanceof IntVector ints ? ints.get(row) : ((LongVector) vector).get(row)) == 0;
  }

  /** Whether two values of any one type have the same bits. */
  static boolean same(Vector left, int leftRow, Vector right, int rightRow) {
    if (left.isNull(leftRow) || right.isNull(rightRow)) {
      return left.isNull(leftRow) == right.isNull(rightRow);
    } else if (left instanceof StructVector struct) {
      for (int i = 0; i < struct.fieldCount(); i++) {
        if (!same(struct.field(i), leftRow, ((StructVector) right).field(i), rightRow)) {
          return false;
        }
      }
      return true;
    } else if (left instanceof ListVector list) {
      ListVector other = (ListVector) right;
      int at = other.start(rightRow);
      for (int i = list.start(leftRow); i < list.end(leftRow); i++) {
        if (at == other.end(rightRow) || !same(list.elements(), i, other.elements(), at++)) {
          return false;
        }
      }
      return at == other.end(rightRow);
    }
    ValueOrder bits = left instanceof IntVector ? INTS : left instanceof LongVector ? LONGS : BYTES;
    return bits.compare(left, leftRow, right, rightRow) == 0;
  }

  private static int compareBytes(BytesVector left, int leftRow, BytesVector right, int rightRow) {
    return Arrays.compareUnsigned(
        left.data(),
        left.start(leftRow),
        left.end(leftRow),
        right.data(),
        right.start(rightRow),
        right.end(rightRow));
  }
}
