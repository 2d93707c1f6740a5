package dev.thaw.benchmarks.peers;

import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;

/** How the table merges the changes of an order, and the same rule as a model to check it by. */
enum Merging {
  NONE(""),
  /** Each change sets one of three groups of columns. */
  PARTIAL_UPDATE("'merge-engine'='partial-update'"),
  AGGREGATION(
      "'merge-engine'='aggregation', 'fields.quantity.aggregate-function'='sum',"
          + " 'fields.amount.aggregate-function'='sum'");

  private static final int[] GROUP_OF_COLUMN = {-1, 0, 0, 1, 1, 2, 2, 2, 2, 1, 0};
  private static final int QUANTITY = 5;
  private static final int AMOUNT = 6;

  final String options;

  Merging(String options) {
    this.options = options;
  }

  void leaveOutColumns(GenericRowData row, long change) {
    for (int column = 1; this == PARTIAL_UPDATE && column < Orders.COLUMNS; column++) {
      if (GROUP_OF_COLUMN[column] != change % 3) {
        row.setField(column, null);
      }
    }
  }

  /** Merges an older change into the row of the newer ones. */
  void addOlder(GenericRowData row, GenericRowData older) {
    for (int column = 1; column < Orders.COLUMNS; column++) {
      if (row.isNullAt(column)) {
        row.setField(column, older.getField(column));
      }
    }
    if (this == AGGREGATION) {
      row.setField(QUANTITY, row.getInt(QUANTITY) + older.getInt(QUANTITY));
      long cents =
          row.getDecimal(AMOUNT, 12, 2).toUnscaledLong()
              + older.getDecimal(AMOUNT, 12, 2).toUnscaledLong();
      row.setField(AMOUNT, DecimalData.fromUnscaledLong(cents, 12, 2));
    }
  }
}
