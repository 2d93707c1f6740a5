package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import org.jspecify.annotations.Nullable;

/** Moves forward through one column chunk by whole rows. */
final class ChunkReader {
  private static final int LEVELS_AT_ONCE = 1024;

  private final StoredColumn column;
  private final PageSource pages;
  private @Nullable DataPage page;
  private int row;
  // Only the next repetition level shows where a row ends, so these are decoded ahead.
  private final int[] repetitions;
  private int repetitionsFrom;
  private int repetitionsTo;

  ChunkReader(StoredColumn column, PageSource pages) {
    this.column = column;
    this.pages = pages;
    this.repetitions = new int[column.isRepeated() ? LEVELS_AT_ONCE : 0];
  }

  /** The row after the last one that starts in the current page. */
  int pageEndRow() {
    return pages.endRow();
  }

  /** Moves to the start of a row, and returns the page where that is. */
  DataPage seek(int target) {
    while (page == null || target >= pages.endRow()) {
      nextPage(target);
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

  /** Appends the levels of some rows and, if there is a target, their non-null values. */
  void read(int from, int to, Levels levels, @Nullable Vector target) {
    DataPage current = seek(from);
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
      current = nextPage(row);
    }
  }

  private DataPage nextPage(int target) {
    page = pages.next(target);
    row = pages.endRow() - page.rowCount();
    repetitionsFrom = 0;
    repetitionsTo = 0;
    return page;
  }

  /** Reads entries until {@code endRow} or the page's end. Without {@code levels}, skips them. */
  private void consumeInPage(
      DataPage current, int endRow, @Nullable Levels levels, @Nullable Vector target) {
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
      if (levels == null) {
        current.skip(entries);
      } else {
        levels.putRepetitions(repetitions, repetitionsFrom, entries);
        current.read(entries, levels, target);
      }
      repetitionsFrom = end;
      if (end < repetitionsTo) {
        return;
      }
    }
  }
}
