package dev.thaw.flink.common.internal.row;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;

/**
 * The most common appenders, which need no checks. As one class with a switch they can be inlined,
 * whereas separate classes would cost a virtual call per value.
 */
enum SimpleAppender implements ValueAppender {
  BOOLEAN,
  INT,
  LONG,
  DOUBLE,
  STRING;

  @Override
  public void append(RowData row, int position, Vector out) {
    switch (this) {
      case BOOLEAN -> ((IntVector) out).append(row.getBoolean(position) ? 1 : 0);
      case INT -> ((IntVector) out).append(row.getInt(position));
      case LONG -> ((LongVector) out).append(row.getLong(position));
      case DOUBLE -> ((LongVector) out).append(Double.doubleToLongBits(row.getDouble(position)));
      case STRING -> appendString(row.getString(position), (BytesVector) out);
    }
  }

  private static void appendString(StringData value, BytesVector out) {
    if (value instanceof BinaryStringData binary) {
      int length = binary.getSizeInBytes();
      int start = out.appendUnfilled(length);
      BinarySegmentUtils.copyToBytes(
          binary.getSegments(), binary.getOffset(), out.data(), start, length);
    } else {
      out.append(value.toBytes());
    }
  }
}
