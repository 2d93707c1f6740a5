package dev.thaw.catalog;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.path.Locations;
import dev.thaw.internal.store.FolderStore;
import dev.thaw.internal.store.MetadataStore;
import dev.thaw.internal.store.PinnedFileStore;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.util.stream.Stream;

/**
 * The file-system catalog drops a table with its whole folder, so others must have no use for it.
 */
record FolderClaims(Storage storage, String folder) {

  /** Links may form a circle. */
  private static final int DEEPEST_NAMESPACE = 5;

  void checkMayCreate() {
    if (isOfOtherCatalog()) {
      throw new InvalidInputException(
          "The folder " + folder + " holds a table of another catalog. Choose another name.");
    }
  }

  void checkMayDelete() {
    if (isOfOtherCatalog()) {
      throw refusal(
          "another catalog has committed to it",
          "Drop it there. If no other catalog has it now, delete the folder yourself.");
    } else if (sharesItsFiles()) {
      throw refusal(
          "its property 'gc.enabled' is 'false', which says that other tables may share its files",
          "Set it to 'true' if none does, or move the folder out of the warehouse.");
    }
    checkNoTableBelow(folder, DEEPEST_NAMESPACE);
  }

  private boolean isOfOtherCatalog() {
    return metadataIn(folder).anyMatch(PinnedFileStore::isOfOtherCatalog);
  }

  private boolean sharesItsFiles() {
    try {
      MetadataStore.Version version = new FolderStore(storage, folder).load(null);
      return version != null && !version.metadata().properties().retention().mayDeleteFiles();
    } catch (CorruptFileException | MissingFileException | UnsupportedFeatureException e) {
      // A table that cannot be read must still be possible to drop.
      return false;
    }
  }

  /** Passes over partitions, of which there may be many. */
  private void checkNoTableBelow(String parent, int levels) {
    for (FileStatus entry : storage.list(parent)) {
      if (entry.isFolder() && !entry.name().contains("=") && levels > 0) {
        String inner = Locations.child(parent, entry.name());
        if (metadataIn(inner).anyMatch(PinnedFileStore::isMetadataFile)) {
          throw refusal("another table lies in " + inner, "Drop or move that one first.");
        }
        checkNoTableBelow(inner, levels - 1);
      }
    }
  }

  private Stream<String> metadataIn(String table) {
    return storage.list(Locations.child(table, "metadata")).stream().map(FileStatus::name);
  }

  private InvalidInputException refusal(String cause, String wayOut) {
    return new InvalidInputException(
        "It was not dropped, since that deletes all of "
            + folder
            + ", and "
            + cause
            + ". "
            + wayOut);
  }
}
