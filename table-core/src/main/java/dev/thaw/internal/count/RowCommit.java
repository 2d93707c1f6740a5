package dev.thaw.internal.count;

import dev.thaw.internal.commit.Destination;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.store.TableHandle;
import org.jspecify.annotations.Nullable;

/**
 * A commit that a write has just made.
 *
 * @param metadata as of that commit
 * @param snapshot null if the write changed nothing
 * @param addedRows the new and the updated rows, without those that were only copied to a new file
 */
public record RowCommit(
    TableHandle table,
    TableMetadata metadata,
    Destination destination,
    @Nullable StoredSnapshot snapshot,
    long addedRows) {

  /** For a write that copies no rows. */
  public static RowCommit of(TableHandle table, Destination destination, StoredSnapshot snapshot) {
    long added = Long.parseLong(snapshot.summary().getOrDefault("added-records", "0"));
    return new RowCommit(table, table.metadata(), destination, snapshot, added);
  }
}
