package dev.thaw.internal.format.parquet.read;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.io.InputFile;
import dev.thaw.schema.StructType;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Reads Parquet files from any writer. */
public final class ParquetReader implements RowFileReader {
  private final InputFile file;
  private final Footer footer;
  private final AbsentColumns absent;

  private ParquetReader(InputFile file, NameMapping mapping, AbsentColumns absent) {
    this.file = file;
    this.footer = Footer.read(file, mapping, absent);
    this.absent = absent;
  }

  /** See {@link Factory#open}. */
  public static RowFileReader open(InputFile file, NameMapping mapping, AbsentColumns absent) {
    try {
      return new ParquetReader(file, mapping, absent);
    } catch (RuntimeException | Error failure) {
      try (file) {
        throw failure;
      }
    }
  }

  /** Whether the footer names Thaw as the file's writer. The file stays open. */
  public static boolean isWrittenByThaw(InputFile file) {
    return Footer.read(file, NameMapping.NONE, new AbsentColumns(file.location(), Map.of()))
        .isWrittenByThaw();
  }

  @Override
  public void prune(RoaringBitmap rows, RangeTest test) {
    for (StoredRowGroup group : footer.rowGroups()) {
      if (footer.hasReliableStatistics()
          && rows.intersects((long) group.firstRow(), (long) group.endRow())) {
        new RowGroupPruner(file, footer, group).prune(rows, test);
      }
    }
  }

  @Override
  public void pruneByBloomFilters(RoaringBitmap rows, Condition condition) {
    if (!condition.equalities().isEmpty()) {
      BloomPruner.prune(file, footer, rows, condition);
    }
  }

  @Override
  public Cursor<Batch> read(StructType columns, RoaringBitmap rows) {
    return new BatchCursor(file, footer, absent, columns, rows);
  }

  @Override
  public void expectRows(long count) {
    if (footer.rowCount() != count) {
      throw CorruptFileException.wrongRowCount(file.location(), footer.rowCount(), count);
    }
  }

  @Override
  public long countRows() {
    return footer.rowCount();
  }

  @Override
  public boolean stores(int fieldId) {
    return footer.schema().column(fieldId) != null;
  }

  @Override
  public void close() {
    file.close();
  }
}
