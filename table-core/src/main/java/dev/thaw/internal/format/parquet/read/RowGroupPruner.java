package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.condition.ColumnPredicate;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.io.InputFile;
import dev.thaw.schema.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** Drops a row group, or else those of its pages, whose statistics rule out a match. */
final class RowGroupPruner {
  private final InputFile file;
  private final Footer footer;
  private final StoredRowGroup group;
  private final Map<Field, Optional<ChunkRanges>> chunks = new HashMap<>();
  private int resultEnd;

  RowGroupPruner(InputFile file, Footer footer, StoredRowGroup group) {
    this.file = file;
    this.footer = footer;
    this.group = group;
  }

  void prune(RoaringBitmap rows, RowFileReader.RangeTest test) {
    if (!test.mightMatch(field -> range(field, ChunkRanges::ofChunk))) {
      rows.remove((long) group.firstRow(), (long) group.endRow());
      return;
    }
    // Pages of different columns end at different rows. A test's result is valid until the first
    // of the pages that it used ends.
    for (long next = rows.nextValue(group.firstRow());
        next >= 0 && next < group.endRow();
        next = rows.nextValue(resultEnd)) {
      int row = (int) next;
      resultEnd = group.endRow();
      if (!test.mightMatch(field -> range(field, chunk -> pageRange(chunk, row)))) {
        rows.remove(next, (long) resultEnd);
      }
    }
  }

  /** Whether the statistics of the whole row group allow a row to pass. */
  boolean allows(ColumnPredicate test) {
    return !footer.hasReliableStatistics()
        || test.allows(range(test.field(), ChunkRanges::ofChunk));
  }

  private ValueRange pageRange(ChunkRanges chunk, int row) {
    ChunkRanges.PageRange page = chunk.at(row);
    resultEnd = Math.min(resultEnd, page.endRow());
    return page.range();
  }

  private ValueRange range(Field field, Function<ChunkRanges, ValueRange> read) {
    try {
      return chunks.computeIfAbsent(field, this::open).map(read).orElse(ValueRange.ANY);
    } catch (RuntimeException e) {
      throw MalformedException.explain(file, e);
    }
  }

  private Optional<ChunkRanges> open(Field field) {
    StoredColumn column = footer.schema().column(field.id());
    if (column == null || column.isRepeated()) {
      return Optional.empty();
    }
    return Optional.ofNullable(ValueConversions.find(column, field.type()))
        .map(conversion -> new ChunkRanges(file, footer, group, column, field.type(), conversion));
  }
}
