package dev.thaw.flink.common.internal.row;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.variant.Variant;

/** The getters that Flink declares alike in {@link RowData} and {@link ArrayData}. */
abstract class ArrayGetters {
  abstract ArrayData array();

  public boolean isNullAt(int position) {
    return array().isNullAt(position);
  }

  public boolean getBoolean(int position) {
    return array().getBoolean(position);
  }

  public byte getByte(int position) {
    return array().getByte(position);
  }

  public short getShort(int position) {
    return array().getShort(position);
  }

  public int getInt(int position) {
    return array().getInt(position);
  }

  public long getLong(int position) {
    return array().getLong(position);
  }

  public float getFloat(int position) {
    return array().getFloat(position);
  }

  public double getDouble(int position) {
    return array().getDouble(position);
  }

  public StringData getString(int position) {
    return array().getString(position);
  }

  public DecimalData getDecimal(int position, int precision, int scale) {
    return array().getDecimal(position, precision, scale);
  }

  public TimestampData getTimestamp(int position, int precision) {
    return array().getTimestamp(position, precision);
  }

  public <T> RawValueData<T> getRawValue(int position) {
    return array().getRawValue(position);
  }

  public byte[] getBinary(int position) {
    return array().getBinary(position);
  }

  public ArrayData getArray(int position) {
    return array().getArray(position);
  }

  public MapData getMap(int position) {
    return array().getMap(position);
  }

  public RowData getRow(int position, int fieldCount) {
    return array().getRow(position, fieldCount);
  }

  public Variant getVariant(int position) {
    return array().getVariant(position);
  }
}
