package dev.thaw.internal.write.flush;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.index.IndexShape;
import dev.thaw.internal.read.index.KeyIndex;
import dev.thaw.internal.read.index.KeyList;
import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The key indexes of one writer or committer: of the table's rows, and of its remembered deletes.
 * They are kept from flush to flush.
 */
final class IndexedTable implements AutoCloseable {
  private final TableHandle table;
  private final String branch;
  private final Workspace workspace;
  private @Nullable KeyIndex rows;
  private @Nullable KeyIndex deleted;
  private DeletedKeyFiles deletedFiles = DeletedKeyFiles.NONE;
  private @Nullable StoredSnapshot snapshot;

  IndexedTable(TableHandle table, String branch, Workspace workspace) {
    this.table = table;
    this.branch = branch;
    this.workspace = workspace;
  }

  /** Moves to a snapshot, or to the one that a scan reads in its place. */
  void moveTo(
      TableMetadata metadata,
      @Nullable StoredSnapshot head,
      IndexShape shape,
      List<ManifestEntry> uncommitted) {
    snapshot = head == null ? null : DroppedDeletes.toScan(table, metadata, head);
    rows = withShape(rows, shape);
    rows.moveTo(metadata, snapshot, uncommitted);
  }

  /** Call it after {@link #moveTo}, for the remembered deletes of the same snapshot. */
  void moveRememberedDeletes(TableMetadata metadata, IndexShape shape) {
    SideFiles side = SideFiles.of(table.storage(), metadata);
    deletedFiles = DeletedKeyFiles.at(metadata, branch, snapshot, table.nowMillis());
    deleted = withShape(deleted, shape);
    deleted.moveTo(
        side.metadata(),
        null,
        deletedFiles.files().stream().map(RememberedDeletes::fileOf).map(side::entryOf).toList());
  }

  private KeyIndex withShape(@Nullable KeyIndex index, IndexShape shape) {
    if (index != null && index.shape().equals(shape)) {
      return index;
    } else if (index != null) {
      index.close();
    }
    return new KeyIndex(table, shape, workspace);
  }

  @Nullable Long snapshotId() {
    return snapshot == null ? null : snapshot.id();
  }

  KeyIndex rows() {
    return requireNonNull(rows);
  }

  void findDeleted(KeyList keys, KeyIndex.Visitor visitor) {
    try {
      requireNonNull(deleted).find(keys, visitor);
    } catch (MissingFileException e) {
      throw explainMissing(e, table, deletedFiles);
    }
  }

  /**
   * A refusal if the table still lists a missing file of remembered deletes. Otherwise expiry has
   * removed the file, and the caller gets {@code e} back, to try again on a newer snapshot.
   */
  static ThawException explainMissing(
      MissingFileException e, TableHandle table, DeletedKeyFiles read) {
    Set<String> listed = DeletedKeyFiles.locationsIn(table.refresh()).collect(Collectors.toSet());
    for (DeletedKeyFiles.File file : read.files()) {
      if (listed.contains(file.location()) && table.storage().status(file.location()) == null) {
        return new InvalidInputException(
            ("The file %s, which remembers deleted keys, is gone, so a late change could revive"
                 + " one. Another engine's remove_orphan_files may have taken it. Bring it back, or"
                 + " set '%s' below its age, which forgets the deletes up to %s.")
                .formatted(
                    file.location(),
                    TableProperty.DELETED_KEYS_RETENTION.key(),
                    Instant.ofEpochMilli(file.millis())),
            e);
      }
    }
    return e;
  }

  @Override
  public void close() {
    try (KeyIndex first = rows;
        KeyIndex second = deleted) {
      rows = null;
      deleted = null;
    }
  }
}
