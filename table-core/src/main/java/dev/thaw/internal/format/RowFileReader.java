package dev.thaw.internal.format;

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

  /** Says whether rows with these ranges are wanted. */
  interface RangeTest {
    boolean mightMatch(Function<Field, ValueRange> ranges);
  }

  /**
   * Removes positions from {@code rows} that the file's own statistics rule out. It may remove
   * none.
   */
  void prune(RoaringBitmap rows, RangeTest test);

  /**
   * Reads exactly the given positions, in order, in batches that are never empty. A position beyond
   * the file's end makes the file corrupt.
   *
   * @param columns what to read. It may be empty, hold only some fields of a struct, or name a
   *     column twice.
   */
  Cursor<Batch> read(StructType columns, RoaringBitmap rows);

  /**
   * Makes the file corrupt unless it has just this many rows. That shows at once or, where rows
   * must be counted, before a read ends.
   */
  void expectRows(long count);

  /** How many rows the file has. That may take a pass over it. */
  long countRows();

  /** Whether the file stores this primitive field, at any depth. */
  boolean stores(int fieldId);

  @Override
  void close();
}
