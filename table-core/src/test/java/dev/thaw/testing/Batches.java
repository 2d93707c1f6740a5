package dev.thaw.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Rows to and from batches. */
public final class Batches {
  private Batches() {}

  /** One batch, however many the rows. */
  public static Batch of(StructType type, List<Row> rows) {
    Batch batch = Batch.empty(type);
    rows.forEach(row -> JavaValues.appendRow(type, batch, row));
    return batch;
  }

  public static List<Row> rows(StructType type, Batch batch) {
    for (int i = 0; i < type.size(); i++) {
      assertThat(batch.column(i).size()).as("size of %s", type.field(i)).isEqualTo(batch.size());
    }
    return IntStream.range(0, batch.size())
        .mapToObj(row -> JavaValues.row(type, batch, row))
        .toList();
  }

  /** Drains and closes the cursor. Batches are read last, so one that was reused shows. */
  public static List<Row> rows(StructType type, Cursor<Batch> cursor) {
    List<Batch> batches = new ArrayList<>();
    try (cursor) {
      for (Batch batch = cursor.next(); batch != null; batch = cursor.next()) {
        batches.add(batch);
      }
    }
    return batches.stream().flatMap(batch -> rows(type, batch).stream()).toList();
  }
}
