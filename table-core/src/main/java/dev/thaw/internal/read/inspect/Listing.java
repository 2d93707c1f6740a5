package dev.thaw.internal.read.inspect;

import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import java.util.Iterator;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a metadata table, in parts that can be read in parallel. Their order depends only on
 * the table version.
 */
public record Listing(StructType columns, IntSupplier partCount, IntFunction<Stream<Row>> part) {
  /** Reads one part. */
  public Cursor<Batch> batches(int index) {
    Iterator<Row> rows = part.apply(index).iterator();
    return Cursor.of(() -> nextBatch(rows), () -> {});
  }

  private @Nullable Batch nextBatch(Iterator<Row> rows) {
    Batch batch = Batch.empty(columns);
    while (rows.hasNext() && !batch.isFull()) {
      JavaValues.appendRow(columns, batch, rows.next());
    }
    return batch.size() == 0 ? null : batch;
  }
}
