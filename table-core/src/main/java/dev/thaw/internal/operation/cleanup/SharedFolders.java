package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OldMetadataFiles;
import dev.thaw.internal.snapshot.store.Registrations;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Catalogs let two tables have one location, such as a renamed table and a new one under its old
 * name. Each one's files then look like orphans to the other. The same holds for a table that has
 * moved out of the file-system catalog: under its old name, its new files look like orphans.
 */
final class SharedFolders {
  private SharedFolders() {}

  /** Fails if a metadata file beside the table's own, other than these, is another table's. */
  static void checkSoleOwner(Storage storage, MetadataStore.Version version, Set<String> ownNames) {
    String uuid = version.metadata().uuid();
    String folder = Locations.child(version.metadata().location(), "metadata");
    for (FileStatus file : storage.list(folder)) {
      if (Locations.isMetadataFile(file.name())
          && file.length() > 0
          && !ownNames.contains(file.name())) {
        String location = Locations.child(folder, file.name());
        String other = uuidIn(storage, location);
        if (uuid != null && other != null && !other.equalsIgnoreCase(uuid)) {
          throw new InvalidInputException(
              ("Its folder is shared with another table, whose files would be taken for orphans: %s"
                   + " has the table UUID %s. If that table no longer exists, delete its metadata"
                   + " files first.")
                  .formatted(location, other));
        } else if (OldMetadataFiles.numberOf(version.file()) >= 0
            && new Registrations(storage).isInOtherCatalog(location)) {
          throw new InvalidInputException(
              "Another catalog has registered it or committed to it, and its files would be taken"
                  + " for orphans: see "
                  + location
                  + ". Remove orphans through that catalog. If none has the table now, delete such"
                  + " metadata files first.");
        }
      }
    }
  }

  /** Null for a file that a failed commit left unfinished, or that has just been cleaned up. */
  static @Nullable String uuidIn(Storage storage, String location) {
    try {
      return MetadataReader.readUuid(location, storage.readAll(location));
    } catch (CorruptFileException | MissingFileException e) {
      return null;
    }
  }
}
