package dev.thaw.flink.sink.internal.statement;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * The columns of a row that says what to do to a row of the table: the given values, then the file
 * and position of the table's row, which are null for an insert.
 *
 * @param hasAction whether the number of the action follows; otherwise there is only one
 */
public record ChangeColumns(RowType given, boolean hasAction) implements Serializable {
  public int file() {
    return given.getFieldCount();
  }

  int position() {
    return file() + 1;
  }

  int actionOf(RowData row) {
    return hasAction ? row.getInt(file() + 2) : 0;
  }
}
