package dev.thaw.internal.read.deletes;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.KeyColumns;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.schema.StructType;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the deletes whose key has a new row in the same commit, without a map. Thaw's sink writes a
 * commit's data and delete files in the same key order, so it reads both side by side. In any other
 * order it finds fewer matches, but never a wrong one.
 */
final class ReplacedKeyMatcher implements AutoCloseable {
  private final JoinPass pass;
  private final Cursor<Batch> batches;
  private @Nullable KeyColumns keys;
  private int[] keyRows = {};
  private int nextKey;

  ReplacedKeyMatcher(JoinPass pass, List<ManifestEntry> dataFiles) {
    this.pass = pass;
    Iterator<ManifestEntry> unread = dataFiles.iterator();
    StructType key = pass.group().columns();
    this.batches =
        Cursor.concat(() -> unread.hasNext() ? pass.files().scan(unread.next().file(), key) : null);
  }

  /** Returns the rows of the next batch of deletes that were not matched in the data files. */
  int[] unmatched(KeyColumns deletes, int[] rows) {
    int[] kept = new int[rows.length];
    int count = 0;
    for (int row : rows) {
      if ((nextKey < keyRows.length || nextBatch())
          && deletes.hasSameBits(row, requireNonNull(keys), keyRows[nextKey])) {
        nextKey++;
      } else {
        kept[count++] = row;
      }
    }
    return Arrays.copyOf(kept, count);
  }

  /** Moves to the next batch that has a key of this pass. Returns false if there is none. */
  private boolean nextBatch() {
    while (nextKey == keyRows.length) {
      Batch batch = batches.next();
      if (batch == null) {
        return false;
      }
      keys = pass.group().codec().columnsOf(batch);
      keyRows = pass.ownRows(keys);
      nextKey = 0;
    }
    return true;
  }

  @Override
  public void close() {
    batches.close();
  }
}
