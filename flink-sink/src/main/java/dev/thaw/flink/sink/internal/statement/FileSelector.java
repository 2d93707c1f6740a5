package dev.thaw.flink.sink.internal.statement;

import it.unimi.dsi.fastutil.HashCommon;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;

/** Sends all changes of one file to one writer, and spreads inserts round-robin. */
public final class FileSelector implements KeySelector<RowData, Integer> {
  private static final long serialVersionUID = 1L;
  // A few inserts then make one file, not one per writer.
  private static final int INSERTS_PER_TURN = 4096;

  private final int fileColumn;
  private long inserts;

  public FileSelector(int fileColumn) {
    this.fileColumn = fileColumn;
  }

  @Override
  public Integer getKey(RowData row) {
    return HashCommon.murmurHash3(
        row.isNullAt(fileColumn)
            ? (int) (inserts++ / INSERTS_PER_TURN)
            : row.getString(fileColumn).hashCode());
  }
}
