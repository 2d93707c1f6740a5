package dev.thaw.flink.common.internal.row;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Copies Flink's rows into batches. After a failure the batch is unusable. */
public final class RowDataAppender implements Serializable {
  private static final long serialVersionUID = 1L;

  private final RowType input;
  private final StructType target;
  private final transient ValueAppender[] appenders;

  private RowDataAppender(RowType input, StructType target) {
    this.input = input;
    this.target = target;
    this.appenders = ValueAppenders.allOf(TypePair.columns(target, input));
  }

  /** Matches columns by position, and rejects any that the table cannot store without loss. */
  public static RowDataAppender of(RowType input, StructType target) {
    return new RowDataAppender(input, target);
  }

  /** Appends a whole row. Nulls are appended even where a type is NOT NULL. */
  public void append(RowData row, Batch batch) {
    checkArity(row);
    for (int i = 0; i < appenders.length; i++) {
      appenders[i].appendOrNull(row, i, batch.column(i));
    }
    batch.endRow();
  }

  /** Appends the flagged columns, and null for the others without reading them. */
  public void appendOnly(RowData row, Batch batch, boolean[] columns) {
    checkArity(row);
    for (int i = 0; i < appenders.length; i++) {
      if (columns[i]) {
        appenders[i].appendOrNull(row, i, batch.column(i));
      } else {
        batch.column(i).appendNull();
      }
    }
    batch.endRow();
  }

  private void checkArity(RowData row) {
    if (row.getArity() != appenders.length) {
      throw new InvalidInputException(
          "A row has " + row.getArity() + " fields. Give one for each of " + target.names() + ".");
    }
  }

  private Object readResolve() {
    return of(input, target);
  }
}
