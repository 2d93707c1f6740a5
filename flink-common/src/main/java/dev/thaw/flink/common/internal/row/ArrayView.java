package dev.thaw.flink.common.internal.row;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.columnar.ColumnarArrayData;

/**
 * Hides a columnar array's class from Flink's serializer, which would copy it into an {@code
 * Object[]}. That fails in any function or stream that expects, say, an {@code Integer[]}.
 */
final class ArrayView extends ArrayGetters implements ArrayData {
  private final ColumnarArrayData array;

  ArrayView(ColumnarArrayData array) {
    this.array = array;
  }

  @Override
  ColumnarArrayData array() {
    return array;
  }

  @Override
  public int size() {
    return array.size();
  }

  @Override
  public boolean[] toBooleanArray() {
    return array.toBooleanArray();
  }

  @Override
  public byte[] toByteArray() {
    return array.toByteArray();
  }

  @Override
  public short[] toShortArray() {
    return array.toShortArray();
  }

  @Override
  public int[] toIntArray() {
    return array.toIntArray();
  }

  @Override
  public long[] toLongArray() {
    return array.toLongArray();
  }

  @Override
  public float[] toFloatArray() {
    return array.toFloatArray();
  }

  @Override
  public double[] toDoubleArray() {
    return array.toDoubleArray();
  }
}
