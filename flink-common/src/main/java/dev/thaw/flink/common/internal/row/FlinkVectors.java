package dev.thaw.flink.common.internal.row;

import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.DecimalType;
import java.math.BigDecimal;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.columnar.ColumnarArrayData;
import org.apache.flink.table.data.columnar.ColumnarMapData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.ArrayColumnVector;
import org.apache.flink.table.data.columnar.vector.BooleanColumnVector;
import org.apache.flink.table.data.columnar.vector.ByteColumnVector;
import org.apache.flink.table.data.columnar.vector.BytesColumnVector;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.DecimalColumnVector;
import org.apache.flink.table.data.columnar.vector.DoubleColumnVector;
import org.apache.flink.table.data.columnar.vector.FloatColumnVector;
import org.apache.flink.table.data.columnar.vector.IntColumnVector;
import org.apache.flink.table.data.columnar.vector.LongColumnVector;
import org.apache.flink.table.data.columnar.vector.MapColumnVector;
import org.apache.flink.table.data.columnar.vector.RowColumnVector;
import org.apache.flink.table.data.columnar.vector.ShortColumnVector;
import org.apache.flink.table.data.columnar.vector.TimestampColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.runtime.typeutils.MapDataSerializer;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Adapts Thaw's vectors to Flink's column interfaces. */
final class FlinkVectors {
  private FlinkVectors() {}

  private interface Wrapper extends ColumnVector {
    Vector vector();

    @Override
    default boolean isNullAt(int row) {
      return vector().isNull(row);
    }
  }

  /** Any 32-bit values. A float is stored as its bits, and may be read as a double. */
  record Ints(@Override IntVector vector)
      implements Wrapper,
          BooleanColumnVector,
          ByteColumnVector,
          ShortColumnVector,
          IntColumnVector,
          LongColumnVector,
          FloatColumnVector,
          DoubleColumnVector {
    @Override
    public boolean getBoolean(int row) {
      return vector.get(row) != 0;
    }

    @Override
    public byte getByte(int row) {
      return (byte) vector.get(row);
    }

    @Override
    public short getShort(int row) {
      return (short) vector.get(row);
    }

    @Override
    public int getInt(int row) {
      return vector.get(row);
    }

    @Override
    public long getLong(int row) {
      return vector.get(row);
    }

    @Override
    public float getFloat(int row) {
      return Float.intBitsToFloat(vector.get(row));
    }

    @Override
    public double getDouble(int row) {
      return getFloat(row);
    }
  }

  /** Longs, or the bits of doubles. */
  record Longs(@Override LongVector vector)
      implements Wrapper, LongColumnVector, DoubleColumnVector {
    @Override
    public long getLong(int row) {
      return vector.get(row);
    }

    @Override
    public double getDouble(int row) {
      return Double.longBitsToDouble(vector.get(row));
    }
  }

  record Numbers(@Override Vector vector, TypePair pair) implements Wrapper, DecimalColumnVector {
    @Override
    public DecimalData getDecimal(int row, int precision, int scale) {
      int storedScale = ((DecimalType) pair.table()).scale();
      if (vector instanceof LongVector narrow && DecimalData.isCompact(precision)) {
        return DecimalData.fromUnscaledLong(narrow.get(row), precision, storedScale);
      }
      BigDecimal number = Decimals.get(vector, row, storedScale);
      DecimalData value = DecimalData.fromBigDecimal(number, precision, storedScale);
      if (value == null) {
        throw pair.cannotRead(number);
      }
      return value;
    }
  }

  record TimesOfDay(@Override LongVector vector) implements Wrapper, IntColumnVector {
    @Override
    public int getInt(int row) {
      return (int) (vector.get(row) / 1000);
    }
  }

  /** Timestamps rounded down to a multiple of {@code step} stored units. */
  record Timestamps(@Override LongVector vector, long unitsPerMilli, long step)
      implements Wrapper, TimestampColumnVector {
    static Timestamps of(LongVector vector, TypePair pair) {
      long perSecond = TimeUnits.unitsPerSecond(pair.table());
      long shownPerSecond = (long) Math.pow(10, LogicalTypeChecks.getPrecision(pair.flink()));
      return new Timestamps(vector, perSecond / 1000, Math.max(1, perSecond / shownPerSecond));
    }

    @Override
    public TimestampData getTimestamp(int row, int precision) {
      if (unitsPerMilli == 1000 && step == 1) {
        // The usual case, in which the compiler can turn the divisions into multiplications.
        long micros = vector.get(row);
        return TimestampData.fromEpochMillis(
            Math.floorDiv(micros, 1000L), Math.floorMod(micros, 1000) * 1000);
      }
      long millis = Math.floorDiv(vector.get(row), unitsPerMilli);
      long fraction = Math.floorMod(vector.get(row), unitsPerMilli);
      if (step >= unitsPerMilli) {
        return TimestampData.fromEpochMillis(millis - Math.floorMod(millis, step / unitsPerMilli));
      }
      return TimestampData.fromEpochMillis(
          millis, (int) ((fraction - fraction % step) * (1_000_000 / unitsPerMilli)));
    }
  }

  record Strings(@Override BytesVector vector) implements Wrapper, BytesColumnVector {
    @Override
    public BytesColumnVector.Bytes getBytes(int row) {
      return new BytesColumnVector.Bytes(vector.data(), vector.start(row), vector.length(row));
    }
  }

  /**
   * Gives each value its own array. Flink would copy it anyway, and ColumnarArrayData copies the
   * wrong range out of a shared one.
   */
  record Binaries(@Override BytesVector vector) implements Wrapper, BytesColumnVector {
    @Override
    public BytesColumnVector.Bytes getBytes(int row) {
      return new BytesColumnVector.Bytes(vector.copy(row), 0, vector.length(row));
    }
  }

  record Rows(@Override StructVector vector, VectorizedColumnBatch fields)
      implements Wrapper, RowColumnVector {
    @Override
    public ColumnarRowData getRow(int row) {
      return new ColumnarRowData(fields, row);
    }
  }

  record Lists(@Override ListVector vector, ColumnVector elements)
      implements Wrapper, ArrayColumnVector {
    @Override
    public ArrayData getArray(int row) {
      return new ArrayView(
          new ColumnarArrayData(elements, vector.start(row), vector.end(row) - vector.start(row)));
    }
  }

  /** Copies each map to binary form, because Flink's code for m[k] casts to its own classes. */
  record Maps(
      @Override ListVector vector, ColumnVector keys, ColumnVector values, MapDataSerializer packer)
      implements Wrapper, MapColumnVector {
    @Override
    public synchronized MapData getMap(int row) {
      return packer.toBinaryMap(
          new ColumnarMapData(
              keys, values, vector.start(row), vector.end(row) - vector.start(row)));
    }
  }
}
