package dev.thaw.internal.retention;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.path.FileIdentities;
import dev.thaw.internal.path.Locations;
import dev.thaw.internal.store.MetadataStore;
import dev.thaw.internal.store.TableHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The folders in which a table's own files lie. Clean-up deletes nothing outside them. */
final class TableFolders {
  private static final List<String> PATH_PROPERTIES =
      List.of(
          "write.data.path",
          "write.metadata.path",
          "write.object-storage.path",
          "write.folder-storage.path");

  private final FileIdentities identities;
  private final List<String> roots = new ArrayList<>();

  TableFolders(TableMetadata table, FileIdentities identities) {
    this.identities = identities;
    roots.add(table.location());
    PATH_PROPERTIES.stream()
        .map(table.properties()::get)
        .filter(Objects::nonNull)
        .forEach(roots::add);
  }

  /** Fails unless files may be deleted from the table at all. */
  static void checkMayDelete(TableHandle table, MetadataStore.Version version) {
    table.checkTakesCommits();
    TableMetadata metadata = version.metadata();
    if (!metadata.properties().retention().mayDeleteFiles()) {
      throw new InvalidInputException(
          "Its property 'gc.enabled' is 'false', which says that other tables may share its files."
              + " Set it to 'true' if none does.");
    }
  }

  /** Whether a file lies in one of the folders. */
  boolean holds(String location) {
    return roots.stream().anyMatch(root -> isWithin(root, location));
  }

  /** Whether a folder is one of them or lies in one, wherever its links lead. */
  boolean holdsFolder(String folder) {
    return holds(Locations.isLocal(folder) ? identities.ofFolder(folder) : folder);
  }

  private boolean isWithin(String root, String location) {
    return Locations.isLocal(root) == Locations.isLocal(location)
        && FileIdentities.hostOf(root).equals(FileIdentities.hostOf(location))
        && (startsWith(FileIdentities.pathOf(location), FileIdentities.pathOf(root))
            || startsWith(identities.of(location), identities.ofFolder(root)));
  }

  private static boolean startsWith(String path, String folder) {
    return path.equals(folder) || path.startsWith(Locations.child(folder, ""));
  }
}
