package dev.thaw.internal.snapshot.files;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.StructType;
import java.util.function.Function;

/**
 * Writes the equality deletes of a primary key with a {@code fixed} column. Iceberg's library reads
 * each such value into the array of the row before, so only a file's last key would be deleted,
 * unless that row was null. So a row of nulls follows each key. It deletes nothing, since a primary
 * key is never null.
 */
public final class SeparatedKeys implements RowFileWriter {
  private final RowFileWriter file;
  private final Batch separated;

  private SeparatedKeys(RowFileWriter file, StructType columns) {
    this.file = file;
    this.separated = Batch.empty(columns);
  }

  /** A writer of these key columns, which separates keys only where that is needed. */
  public static RowFileWriter create(StructType key, Function<StructType, RowFileWriter> create) {
    if (Projections.primitiveIds(key).stream()
        .noneMatch(id -> Leaf.of(key, id).type() instanceof FixedType)) {
      return create.apply(key);
    }
    StructType nullable =
        new StructType(key.fields().stream().map(field -> field.withRequired(false)).toList());
    return new SeparatedKeys(create.apply(nullable), nullable);
  }

  @Override
  public void write(Batch keys) {
    for (int row = 0; row < keys.size(); row++) {
      for (int column = 0; column < separated.columnCount(); column++) {
        separated.column(column).appendFrom(keys.column(column), row);
        separated.column(column).appendNull();
      }
      separated.endRows(2);
      if (separated.isFull() || row == keys.size() - 1) {
        file.write(separated);
        separated.clear();
      }
    }
  }

  @Override
  public long estimatedLength() {
    return file.estimatedLength();
  }

  @Override
  public long bufferedBytes() {
    return file.bufferedBytes();
  }

  @Override
  public void flush() {
    file.flush();
  }

  @Override
  public FileSummary finish() {
    return file.finish();
  }

  @Override
  public void close() {
    file.close();
  }
}
