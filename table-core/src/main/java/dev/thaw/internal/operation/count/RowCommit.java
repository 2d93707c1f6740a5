package dev.thaw.internal.operation.count;

import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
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
    CommitTarget destination,
    @Nullable StoredSnapshot snapshot,
    long addedRows) {

  /** For a write that copies no rows. */
  public static RowCommit of(TableHandle table, CommitTarget destination, StoredSnapshot snapshot) {
    long added = Long.parseLong(snapshot.summary().getOrDefault("added-records", "0"));
    return new RowCommit(table, table.metadata(), destination, snapshot, added);
  }
}
