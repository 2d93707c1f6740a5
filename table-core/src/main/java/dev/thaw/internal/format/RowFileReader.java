package dev.thaw.internal.format;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.io.InputFile;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** An open data or delete file. Columns are found by field id. */
public interface RowFileReader extends AutoCloseable {
  /** Opens the files of one format. */
  interface Factory {
    /** The reader owns the file. If opening fails, the file is closed. */
    RowFileReader open(InputFile file, NameMapping mapping, AbsentColumns absent);
  }

  /** Decides whether rows whose values lie in these ranges may be wanted. */
  interface RangeTest {
    boolean mightMatch(Function<Field, ValueRange> ranges);
  }

  /** Removes the positions that the file's statistics rule out. A format may remove none. */
  void prune(RoaringBitmap rows, RangeTest test);

  /**
   * Removes the positions that the file's bloom filters rule out. Filters cost more to read than
   * statistics, so call {@link #prune} first.
   */
  default void pruneByBloomFilters(RoaringBitmap rows, Condition condition) {}

  /**
   * Reads exactly the given positions, in order, in non-empty batches. A position beyond the end of
   * the file is reported as corruption.
   *
   * @param columns what to read. It may be empty, hold only some fields of a struct, or name a
   *     column twice.
   */
  Cursor<Batch> read(StructType columns, RoaringBitmap rows);

  /**
   * Reports corruption unless the file has exactly this many rows. A format that must count its
   * rows may report it later, before a read ends.
   */
  void expectRows(long count);

  /** The number of rows. This may need a pass over the file. */
  long countRows();

  /** Whether the file stores this primitive field, at any depth. */
  boolean stores(int fieldId);

  @Override
  void close();
}
