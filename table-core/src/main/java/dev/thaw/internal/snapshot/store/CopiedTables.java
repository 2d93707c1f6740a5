package dev.thaw.internal.snapshot.store;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.storage.MovedStorage;
import dev.thaw.io.Storage;

/**
 * Recognises a table that was copied or moved. Iceberg's metadata holds absolute locations, so the
 * metadata of a copy still names the original's files.
 */
public final class CopiedTables {
  private CopiedTables() {}

  /** The table folder that a metadata file lies in. */
  public static String actualLocation(MetadataStore.Version version) {
    return Locations.parent(Locations.parent(version.file()));
  }

  /**
   * Whether a metadata file lies in the {@code metadata} folder of the location that it records.
   */
  public static boolean isAtRecordedLocation(MetadataStore.Version version) {
    return FileIdentities.isSameFolder(
        Locations.parent(version.file()),
        Locations.child(version.metadata().location(), "metadata"));
  }

  /** Whether a metadata file was copied together with its table's files, and not alone. */
  public static boolean isCopyWithFiles(MetadataStore.Version version, Storage storage) {
    TableMetadata table = version.metadata();
    String folder = Locations.parent(version.file());
    String metadataPath = table.properties().find(TableProperty.METADATA_PATH);
    if (isAtRecordedLocation(version)
        || (metadataPath != null && FileIdentities.isSameFolder(folder, metadataPath))) {
      return false;
    }
    StoredSnapshot current = table.history().current();
    String list = current == null ? null : current.manifestList();
    if (list != null) {
      String copy =
          new MovedStorage(storage, table.location(), actualLocation(version)).resolve(list);
      if (!copy.equals(list) && storage.status(copy) != null) {
        return true;
      }
    }
    // The manifests may lie outside the table's folder, or the copy may be incomplete.
    return Locations.name(folder).equals("metadata")
        && !wasCommittedIn(folder, table)
        && (current == null
            || storage.status(Locations.child(actualLocation(version), "data")) != null);
  }

  /** A commit in this folder wrote its files under the recorded location, so this is no copy. */
  private static boolean wasCommittedIn(String folder, TableMetadata table) {
    return table.previousFiles().stream()
        .anyMatch(file -> FileIdentities.isSameFolder(Locations.parent(file.location()), folder));
  }

  static InvalidInputException readOnly(MetadataStore.Version version) {
    return new InvalidInputException(
        ("It lies in %s, but its files are recorded under %s. So it is a copy or was moved, and is"
             + " read-only: a change would go to the original's folder. Copy its rows into a new"
             + " table. If the original is gone, you may instead make its location a link to this"
             + " folder.")
            .formatted(actualLocation(version), version.metadata().location()));
  }
}
