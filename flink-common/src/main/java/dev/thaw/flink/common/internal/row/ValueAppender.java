package dev.thaw.flink.common.internal.row;

import dev.thaw.internal.data.vector.Vector;
import org.apache.flink.table.data.RowData;

/** Appends one field of a Flink row to a vector. */
interface ValueAppender {
  /** The field is not null. */
  void append(RowData row, int position, Vector out);

  default void appendOrNull(RowData row, int position, Vector out) {
    if (row.isNullAt(position)) {
      out.appendNull();
    } else if (this instanceof SimpleAppender plain) {
      // The same call as below, but to a known class, so that it can be inlined.
      plain.append(row, position, out);
    } else {
      append(row, position, out);
    }
  }
}
