package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.schema.StructType;
import org.roaringbitmap.IntIterator;

/** Visits rows of a data file one by one. */
final class RowWalk {
  interface Visitor {
    void visit(Batch batch, int row, int position);
  }

  private RowWalk() {}

  static void over(TableFiles files, FileRows rows, StructType columns, Visitor visitor) {
    if (rows.rows().isEmpty()) {
      return;
    }
    IntIterator positions = rows.rows().getIntIterator();
    files
        .scan(rows.entry(), columns, rows.rows())
        .drain(
            batch -> {
              for (int row = 0; row < batch.size(); row++) {
                visitor.visit(batch, row, positions.next());
              }
            });
  }
}
