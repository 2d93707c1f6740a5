package dev.thaw.flink.common.internal.row;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.types.logical.RowType;

/**
 * Presents batches as Flink rows, and copies only maps and byte strings. Times are truncated to
 * milliseconds, and timestamps to the output's precision.
 */
public final class RowDataViews implements Serializable {
  private static final long serialVersionUID = 1L;

  private final StructType source;
  private final RowType output;
  private final transient List<ColumnView> columns;
  private boolean exactTimes;

  private RowDataViews(StructType source, RowType output) {
    this.source = source;
    this.output = output;
    this.columns = TypePair.columns(source, output).stream().map(ColumnView::of).toList();
  }

  /** Matches columns by position, and rejects any that the output type cannot represent. */
  public static RowDataViews of(StructType source, RowType output) {
    return new RowDataViews(source, output);
  }

  /** From now on, a time that is finer than a millisecond fails instead of being truncated. */
  public void requireExactTimes() {
    exactTimes = true;
  }

  /**
   * Returns a new view for each row index. All rows are checked against the output types here. The
   * batch must not change while views are in use.
   */
  public IntFunction<RowData> over(Batch batch) {
    return over(batch, row -> false);
  }

  /** As {@link #over(Batch)}. Rows that hold only a key may have nulls in NOT NULL columns. */
  public IntFunction<RowData> over(Batch batch, IntPredicate holdsOnlyKey) {
    for (int i = 0; exactTimes && i < columns.size(); i++) {
      columns.get(i).checkExactTimes(batch.column(i));
    }
    VectorizedColumnBatch vectors = ColumnView.overAll(columns, batch::column, holdsOnlyKey);
    vectors.setNumRows(batch.size());
    return row -> new ColumnarRowData(vectors, Objects.checkIndex(row, batch.size()));
  }

  private Object readResolve() {
    RowDataViews views = of(source, output);
    views.exactTimes = exactTimes;
    return views;
  }
}
