package dev.thaw.internal.format.parquet.read;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.io.InputFile;
import dev.thaw.schema.StructType;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Fills each batch from one or more {@link RowSelection}s. A selection is sized from the current
 * pages and ends with them, so a run of wide rows overfills a batch by at most one page.
 */
final class BatchCursor implements Cursor<Batch> {
  private static final int READ_AHEAD_IN_ALL = 8 << 20;
  private static final int MIN_READ_AHEAD = 16 << 10;
  private static final int MAX_READ_AHEAD = 1 << 20;

  private final InputFile file;
  private final StructType type;
  private final RoaringBitmap rows;
  private final RowSelection selection;
  private final Iterator<StoredRowGroup> groups;
  private List<RequestedField> members;
  private List<ColumnReader> columns;
  private int groupEnd;
  private int rowsLeft;
  private int likelyBatchRows = Batch.MAX_ROWS;
  private boolean usable = true;

  BatchCursor(
      InputFile file, Footer footer, AbsentColumns absent, StructType type, RoaringBitmap wanted) {
    if (!wanted.isEmpty() && Integer.toUnsignedLong(wanted.last()) >= footer.rowCount()) {
      throw new CorruptFileException(
          file.location(),
          "it has %s rows, but position %s is expected"
              .formatted(footer.rowCount(), Integer.toUnsignedLong(wanted.last())));
    }
    this.file = file;
    this.type = type;
    rows = wanted.clone();
    rowsLeft = rows.getCardinality();
    selection = new RowSelection(rows);
    groups = footer.rowGroups().iterator();
    try {
      FieldMatcher projection = new FieldMatcher(file.location(), footer.schema(), absent, type);
      members = projection.members();
      columns = projection.columns();
      // Before the first batch is asked for, so that a cursor can be opened to fetch ahead.
      footer.rowGroups().stream()
          .filter(group -> rows.intersects((long) group.firstRow(), (long) group.endRow()))
          .findFirst()
          .ifPresent(this::expectChunksOf);
    } catch (RuntimeException e) {
      throw MalformedException.explain(file, e);
    }
  }

  @Override
  public @Nullable Batch next() {
    if (!usable) {
      throw new IllegalStateException(
          "The cursor over " + file.location() + " is closed or has failed");
    } else if (rowsLeft == 0) {
      return null;
    }
    // After a failure the columns may be at different rows.
    usable = false;
    try {
      Batch batch = readBatch();
      usable = true;
      return batch;
    } catch (RuntimeException e) {
      throw MalformedException.explain(file, e);
    }
  }

  private Batch readBatch() {
    int capacity = Math.min(rowsLeft, likelyBatchRows);
    Vector[] vectors = Vector.allOf(type.fields(), capacity);
    Batch batch = new Batch(vectors, 0);
    while (selection.hasNext() && batch.size() < Batch.MAX_ROWS && selectNext(batch)) {
      int end = batch.size() + selection.rowCount();
      for (int i = 0; i < vectors.length; i++) {
        if (members.get(i) instanceof RequestedField.Stored stored) {
          stored.reader().read(selection, vectors[i]);
        }
        members.get(i).complete(vectors[i], null, batch.size(), end);
      }
      batch = new Batch(vectors, end);
    }
    rowsLeft -= batch.size();
    likelyBatchRows = batch.size();
    return batch;
  }

  /** Selects the next rows to read, or returns false if the batch is full. */
  private boolean selectNext(Batch batch) {
    int row = selection.nextRow();
    if (row >= groupEnd) {
      enterGroupOf(row);
    }
    double rowBytes = 1;
    int limit = groupEnd;
    for (ColumnReader column : columns) {
      rowBytes += column.estimateRowBytes(row);
      limit = Math.min(limit, column.estimateEnd());
    }
    for (RequestedField member : members) {
      rowBytes += member instanceof RequestedField.Absent absent ? absent.value().usedBytes() : 0;
    }
    long used = batch.usedBytes();
    int rowsThatFit =
        (int) Math.min(Batch.MAX_ROWS - batch.size(), (Batch.MAX_BYTES - used) / rowBytes);
    // One huge value in a dictionary inflates the estimate, and must not make every batch tiny.
    if (rowsThatFit < 1 && used >= Batch.MAX_BYTES / 2) {
      return false;
    }
    selection.advance(Math.max(1, rowsThatFit), limit);
    return true;
  }

  private void enterGroupOf(int row) {
    StoredRowGroup group = groups.next();
    while (group.endRow() <= row) {
      group = groups.next();
    }
    groupEnd = group.endRow();
    expectChunksOf(group);
    for (ColumnReader column : columns) {
      int readAhead =
          Math.max(MIN_READ_AHEAD, Math.min(MAX_READ_AHEAD, READ_AHEAD_IN_ALL / columns.size()));
      column.start(new PageSource(file, group, column.column(), rows, readAhead));
    }
  }

  private void expectChunksOf(StoredRowGroup group) {
    file.expect(
        columns.stream().map(column -> PageSource.rangeOf(group.chunk(column.column()))).toList());
  }

  @Override
  public void close() {
    usable = false;
    members = List.of();
    columns = List.of();
  }
}
