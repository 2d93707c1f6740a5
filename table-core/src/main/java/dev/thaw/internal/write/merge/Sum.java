package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Type;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;

/**
 * A sum that never wraps. It must fit the column's type after each value, since a flush may end
 * there.
 */
abstract class Sum implements Accumulator {
  private boolean isNull = true;

  static Sum of(Type type) {
    if (type instanceof DecimalType decimal) {
      BigInteger most = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
      return decimal.precision() > Vector.MAX_LONG_DIGITS
          ? new OfWideDecimals(most)
          : new OfIntegers(-most.longValue(), most.longValue());
    }
    return switch (type.kind()) {
      case INT -> new OfIntegers(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case LONG -> new OfIntegers(Long.MIN_VALUE, Long.MAX_VALUE);
      default -> new OfFloats();
    };
  }

  @Override
  public final void clear() {
    isNull = true;
  }

  @Override
  public final boolean add(Vector values, int row) {
    change(values, row, false);
    return true;
  }

  final void subtract(Vector values, int row) {
    change(values, row, true);
  }

  private void change(Vector values, int row, boolean subtracts) {
    if (isNull) {
      zero();
      isNull = false;
    }
    accumulate(values, row, subtracts);
  }

  @Override
  public final boolean appendTo(Vector out) {
    if (!isNull) {
      append(out);
    }
    return !isNull;
  }

  boolean isFinite(Vector values, int row) {
    return true;
  }

  abstract void zero();

  abstract void accumulate(Vector values, int row, boolean subtracts);

  abstract void append(Vector out);

  /** Ints, longs and decimals of up to 18 digits. */
  private static final class OfIntegers extends Sum {
    private final long least;
    private final long most;
    private long sum;

    OfIntegers(long least, long most) {
      this.least = least;
      this.most = most;
    }

    @Override
    void zero() {
      sum = 0;
    }

    @Override
    void accumulate(Vector values, int row, boolean subtracts) {
      long value =
          values instanceof IntVector ints ? ints.get(row) : ((LongVector) values).get(row);
      sum = subtracts ? Math.subtractExact(sum, value) : Math.addExact(sum, value);
      if (sum < least || sum > most) {
        throw new ArithmeticException();
      }
    }

    @Override
    void append(Vector out) {
      if (out instanceof IntVector ints) {
        ints.append((int) sum);
      } else {
        ((LongVector) out).append(sum);
      }
    }
  }

  /** Floats and doubles. */
  private static final class OfFloats extends Sum {
    private double sum;

    @Override
    void zero() {
      // Unlike 0.0, this leaves every value as it is.
      sum = -0.0;
    }

    @Override
    boolean isFinite(Vector values, int row) {
      return Double.isFinite(ValueOrder.floating(values, row));
    }

    @Override
    void accumulate(Vector values, int row, boolean subtracts) {
      double value = ValueOrder.floating(values, row);
      boolean wasFinite = Double.isFinite(sum) && Double.isFinite(value);
      double next = subtracts ? sum - value : sum + value;
      sum = values instanceof IntVector ? (float) next : next;
      if (wasFinite && !Double.isFinite(sum)) {
        throw new ArithmeticException();
      }
    }

    @Override
    void append(Vector out) {
      if (out instanceof IntVector floats) {
        floats.append(Float.floatToIntBits((float) sum));
      } else {
        ((LongVector) out).append(Double.doubleToLongBits(sum));
      }
    }
  }

  /**
   * Decimals as 128 bits. A sum that wraps there has over 38 digits, so the range check sees it.
   */
  private static final class OfWideDecimals extends Sum {
    private static final VarHandle LONGS =
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private final long mostHigh;
    private final long mostLow;
    private long high;
    private long low;

    OfWideDecimals(BigInteger most) {
      this.mostHigh = most.shiftRight(Long.SIZE).longValue();
      this.mostLow = most.longValue();
    }

    @Override
    void zero() {
      high = 0;
      low = 0;
    }

    @Override
    void accumulate(Vector values, int row, boolean subtracts) {
      BytesVector decimals = (BytesVector) values;
      long valueHigh = (long) LONGS.get(decimals.data(), decimals.start(row));
      long valueLow = (long) LONGS.get(decimals.data(), decimals.start(row) + Long.BYTES);
      if (subtracts) {
        valueHigh = negatedHigh(valueHigh, valueLow);
        valueLow = -valueLow;
      }
      low += valueLow;
      high += valueHigh + (Long.compareUnsigned(low, valueLow) < 0 ? 1 : 0);
      int byHigh = Long.compareUnsigned(high < 0 ? negatedHigh(high, low) : high, mostHigh);
      if (byHigh > 0 || (byHigh == 0 && Long.compareUnsigned(high < 0 ? -low : low, mostLow) > 0)) {
        throw new ArithmeticException();
      }
    }

    private static long negatedHigh(long high, long low) {
      return low == 0 ? -high : ~high;
    }

    @Override
    void append(Vector out) {
      BytesVector decimals = (BytesVector) out;
      int at = decimals.appendUnfilled(Decimals.WIDE_BYTES);
      LONGS.set(decimals.data(), at, high);
      LONGS.set(decimals.data(), at + Long.BYTES, low);
    }
  }
}
