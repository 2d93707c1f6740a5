package dev.thaw.catalog;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.Registrations;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that no other catalog or table uses a folder of the file-system catalog. */
record FolderChecks(Storage storage, String folder) {

  /** Limits the search, since links may form a cycle. */
  private static final int DEEPEST_NAMESPACE = 5;

  void checkMayCreate() {
    if (metadataIn(folder).anyMatch(Registrations::isOfOtherCatalog)) {
      throw new InvalidInputException(
          "The folder " + folder + " holds a table of another catalog. Choose another name.");
    }
  }

  void checkMayDelete() {
    if (metadataIn(folder)
        .map(name -> Locations.child(folder, "metadata/" + name))
        .anyMatch(new Registrations(storage)::isInOtherCatalog)) {
      throw refusal(
          "another catalog has registered it or committed to it",
          "Drop or unregister it there first. If no other catalog has it now, delete the folder"
              + " yourself.");
    } else if (sharesItsFiles()) {
      throw refusal(
          "its property 'gc.enabled' is 'false', which says that other tables may share its files",
          "Set it to 'true' if none does, or move the folder out of the warehouse.");
    }
    String nested = findTableBelow();
    if (nested != null) {
      throw refusal("another table lies in " + nested, "Drop or move that one first.");
    }
  }

  /** The folder of a table that lies below this one, if there is any. */
  @Nullable String findTableBelow() {
    return findTableBelow(folder, DEEPEST_NAMESPACE);
  }

  private boolean sharesItsFiles() {
    try {
      MetadataStore.Version version = new FolderStore(storage, folder).load(null);
      return version != null && !version.metadata().properties().get(TableProperty.GC_ENABLED);
    } catch (CorruptFileException | MissingFileException | UnsupportedFeatureException e) {
      // A table that cannot be read must still be possible to drop.
      return false;
    }
  }

  /** Skips partition folders, since there may be many. */
  private @Nullable String findTableBelow(String parent, int levels) {
    for (FileStatus entry : storage.list(parent)) {
      if (entry.isFolder() && !entry.name().contains("=") && levels > 0) {
        String inner = Locations.child(parent, entry.name());
        String table =
            metadataIn(inner)
                    .anyMatch(
                        name -> Registrations.numberOf(name) >= 0 && Locations.isMetadataFile(name))
                ? inner
                : findTableBelow(inner, levels - 1);
        if (table != null) {
          return table;
        }
      }
    }
    return null;
  }

  private Stream<String> metadataIn(String table) {
    return storage.listNames(Locations.child(table, "metadata")).stream();
  }

  private static InvalidInputException refusal(String cause, String wayOut) {
    return new InvalidInputException("It was not dropped, since " + cause + ". " + wayOut);
  }
}
