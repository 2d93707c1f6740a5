package dev.thaw.flink.common.internal.row;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Presents an array as a row. In Flink the two have the same getters but no common type. */
final class ArrayAsRow extends ArrayGetters implements RowData {
  private final ArrayData array;

  ArrayAsRow(ArrayData array) {
    this.array = array;
  }

  @Override
  ArrayData array() {
    return array;
  }

  @Override
  public int getArity() {
    return array.size();
  }

  @Override
  public RowKind getRowKind() {
    return RowKind.INSERT;
  }

  @Override
  public void setRowKind(RowKind kind) {
    throw new UnsupportedOperationException("An array has no row kind.");
  }
}
