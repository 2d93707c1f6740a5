package dev.thaw.flink.sink.internal.statement;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * The layout of a row that describes one change: the new values, then the file and position of the
 * row to change, which are null for an insert.
 *
 * @param hasAction whether a last column holds the action's index; if not, there is only one action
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
