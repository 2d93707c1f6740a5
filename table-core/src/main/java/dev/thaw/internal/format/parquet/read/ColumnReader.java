package dev.thaw.internal.format.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import org.jspecify.annotations.Nullable;

/** Reads one stored column, moving forward by whole rows through each row group's chunk. */
final class ColumnReader {
  private static final int LEVELS_AT_ONCE = 1024;

  private final StoredColumn column;
  private final boolean decodesValues;
  private final Levels levels;
  private @Nullable PageSource chunk;
  private @Nullable DataPage page;
  private int row;

  // Only the next repetition level shows where a row ends, so these are decoded ahead.
  private final int[] repetitions;
  private int repetitionsFrom;
  private int repetitionsTo;

  ColumnReader(StoredColumn column, boolean decodesValues) {
    this.column = column;
    this.decodesValues = decodesValues;
    this.levels = new Levels(column);
    this.repetitions = new int[column.isRepeated() ? LEVELS_AT_ONCE : 0];
  }

  StoredColumn column() {
    return column;
  }

  void start(PageSource pages) {
    chunk = pages;
    page = null;
  }

  private boolean variesInSize() {
    return column.isRepeated() || (decodesValues && column.width() == 0);
  }

  /** The bytes to expect per row, from {@code firstRow} up to {@link #estimateEnd}. */
  long estimateRowBytes(int firstRow) {
    try {
      if (!variesInSize()) {
        return Math.max(Integer.BYTES, column.width());
      }
      DataPage first = seek(requireNonNull(chunk), firstRow);
      return first.entriesPerRow()
          * (Integer.BYTES + (decodesValues ? (long) first.expectedWidth() : 0));
    } catch (MalformedException e) {
      throw inColumn(e);
    }
  }

  int estimateEnd() {
    return variesInSize() ? requireNonNull(chunk).endRow() : Integer.MAX_VALUE;
  }

  /** Reads the selected rows. The levels are valid until the next call. */
  Levels read(RowSelection rows, @Nullable Vector values) {
    PageSource pages = requireNonNull(chunk);
    levels.clear();
    try {
      for (int run = 0; run < rows.runCount(); run++) {
        readRun(pages, rows.start(run), rows.end(run), values);
      }
    } catch (MalformedException e) {
      throw inColumn(e);
    }
    return levels;
  }

  private MalformedException inColumn(MalformedException failure) {
    return new MalformedException(
        "in column '" + column.name() + "', " + failure.getMessage(), failure);
  }

  /** Appends the levels of some rows and, if there is a target, their non-null values. */
  private void readRun(PageSource pages, int from, int to, @Nullable Vector target) {
    DataPage current = seek(pages, from);
    while (true) {
      if (column.isRepeated()) {
        consumeInPage(current, to, levels, target);
      } else {
        int rows = Math.min(to - row, current.entriesLeft());
        current.read(rows, levels, target);
        row += rows;
      }
      if (current.entriesLeft() > 0 || (row == to && !pages.rowMayContinue())) {
        return;
      }
      current = nextPage(pages, row);
    }
  }

  /** Moves to the start of a row, and returns the page that holds it. */
  private DataPage seek(PageSource pages, int target) {
    while (page == null || target >= pages.endRow()) {
      nextPage(pages, target);
    }
    if (column.isRepeated()) {
      // This also drops the tail of a row that began in an earlier page.
      consumeInPage(page, target, null, null);
    } else {
      page.skip(target - row);
      row = target;
    }
    return page;
  }

  private DataPage nextPage(PageSource pages, int target) {
    page = pages.next(target);
    row = pages.endRow() - page.rowCount();
    repetitionsFrom = 0;
    repetitionsTo = 0;
    return page;
  }

  /** Reads entries until {@code endRow} or the page's end. Without {@code out}, skips them. */
  private void consumeInPage(
      DataPage current, int endRow, @Nullable Levels out, @Nullable Vector target) {
    while (current.entriesLeft() > 0) {
      if (repetitionsFrom == repetitionsTo) {
        repetitionsFrom = 0;
        repetitionsTo = Math.min(LEVELS_AT_ONCE, current.entriesLeft());
        current.repetitions().read(repetitions, 0, repetitionsTo);
      }
      int end = repetitionsFrom;
      for (; end < repetitionsTo && (repetitions[end] != 0 || row < endRow); end++) {
        MalformedException.check(
            repetitions[end] <= column.maxRepetition(), "a repetition level is too high");
        row += repetitions[end] == 0 ? 1 : 0;
      }
      int entries = end - repetitionsFrom;
      if (out == null) {
        current.skip(entries);
      } else {
        out.putRepetitions(repetitions, repetitionsFrom, entries);
        current.read(entries, out, target);
      }
      repetitionsFrom = end;
      if (end < repetitionsTo) {
        return;
      }
    }
  }
}
