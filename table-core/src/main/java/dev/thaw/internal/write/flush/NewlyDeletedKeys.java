package dev.thaw.internal.write.flush;

import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.io.Storage;
import dev.thaw.row.ChangeKind;
import java.util.Iterator;
import java.util.List;

/**
 * The deletes that one list of {@link DeletedKeyFiles} remembers beyond an earlier one. A diff
 * misses those of keys that had no row.
 */
public record NewlyDeletedKeys(
    Storage storage, TableMetadata metadata, DeletedKeyFiles earlier, DeletedKeyFiles later) {

  /** The files that hold them, which may hold older deletes too. */
  public List<DeletedKeyFiles.File> files() {
    return later.files().stream().filter(file -> !earlier.files().contains(file)).toList();
  }

  /** Rows in the table's columns, of which only the key and the sequence values are set. */
  public Cursor<ChangeBatch> read() {
    MergeRules rules = MergeRules.of(metadata.schema(), metadata.properties());
    if (rules == null) {
      return Cursor.of(() -> null, () -> {});
    }
    RememberedDeletes format = RememberedDeletes.of(metadata.schema(), rules);
    SideFiles side = SideFiles.of(storage, metadata);
    Iterator<DeletedKeyFiles.File> unread = files().iterator();
    return Cursor.concat(
            () ->
                unread.hasNext()
                    ? format.readSince(earlier.newestMillis() + 1, unread.next(), side)
                    : null)
        .map(batch -> ChangeBatch.allOf(ChangeKind.DELETE, format.widen(batch)));
  }
}
