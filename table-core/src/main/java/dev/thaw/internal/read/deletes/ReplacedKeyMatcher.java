package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.encoding.KeyColumns;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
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
  private final EqualityGroup group;
  private final Cursor<Batch> batches;
  private @Nullable KeyColumns keys;
  private int nextKey;
  private boolean hasBegun;

  ReplacedKeyMatcher(TableFiles files, EqualityGroup group, List<ManifestEntry> dataFiles) {
    this.group = group;
    Iterator<ManifestEntry> unread = dataFiles.iterator();
    this.batches =
        Cursor.concat(
            () -> unread.hasNext() ? files.scan(unread.next().file(), group.columns()) : null);
  }

  /** Returns the rows of the next batch of deletes that were not matched in the data files. */
  int[] unmatched(KeyColumns deletes) {
    if (!hasBegun) {
      hasBegun = true;
      keys = nextBatch();
    }
    int[] kept = new int[deletes.size()];
    int count = 0;
    for (int row = 0; row < kept.length; row++) {
      if (keys == null || !deletes.hasSameBits(row, keys, nextKey)) {
        kept[count++] = row;
      } else if (++nextKey == keys.size()) {
        keys = nextBatch();
        nextKey = 0;
      }
    }
    return count == kept.length ? kept : Arrays.copyOf(kept, count);
  }

  private @Nullable KeyColumns nextBatch() {
    Batch batch = batches.next();
    while (batch != null && batch.size() == 0) {
      batch = batches.next();
    }
    return batch == null ? null : group.codec().columnsOf(batch);
  }

  @Override
  public void close() {
    batches.close();
  }
}
