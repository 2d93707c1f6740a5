package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.CopiedTables;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The folders in which a table's own files lie. Clean-up deletes nothing outside them. */
final class TableFolders {
  private static final List<String> PATH_PROPERTIES =
      List.of(
          TableProperty.DATA_PATH.key(),
          TableProperty.METADATA_PATH.key(),
          "write.object-storage.path",
          "write.folder-storage.path");

  private final FileIdentities identities;
  private final @Nullable String uuid;
  private final List<String> roots = new ArrayList<>();

  TableFolders(TableMetadata table, FileIdentities identities) {
    this.identities = identities;
    this.uuid = table.uuid();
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
    if (!metadata.properties().get(TableProperty.GC_ENABLED)) {
      throw new InvalidInputException(
          "Its property 'gc.enabled' is 'false', which says that other tables may share its files."
              + " Set it to 'true' if none does.");
    }
  }

  /** Where a table's metadata files may lie. */
  static List<String> metadataFolders(MetadataStore.Version version) {
    String usual = Locations.child(version.metadata().location(), "metadata");
    return CopiedTables.isAtRecordedLocation(version)
        ? List.of(usual)
        : List.of(Locations.parent(version.file()), usual);
  }

  /** Whether a file that the table refers to is its own, and not imported from another table. */
  boolean owns(String location) {
    return holds(location)
        && (Locations.isMetadataFile(location) || !OwnedIds.isOfOtherThan(uuid, location));
  }

  /** The folders that lie in none of the others. */
  List<String> outermost() {
    List<String> folders = new ArrayList<>();
    for (String root : roots) {
      if (folders.stream().noneMatch(folder -> isWithin(folder, followed(root)))) {
        folders.removeIf(folder -> isWithin(root, followed(folder)));
        folders.add(root);
      }
    }
    return folders;
  }

  /** Whether one of the folders lies in this one, or the reverse. */
  boolean overlaps(String folder) {
    return holdsFolder(folder) || roots.stream().anyMatch(root -> isWithin(folder, followed(root)));
  }

  /** Whether a file lies in one of the folders. */
  boolean holds(String location) {
    return roots.stream().anyMatch(root -> isWithin(root, location));
  }

  /** Whether a folder is one of them or lies in one, wherever its links lead. */
  boolean holdsFolder(String folder) {
    return holds(followed(folder));
  }

  private String followed(String folder) {
    return Locations.isLocal(folder) ? identities.ofFolder(folder) : folder;
  }

  boolean isWithin(String root, String location) {
    return Locations.isLocal(root) == Locations.isLocal(location)
        && FileIdentities.hostOf(root).equals(FileIdentities.hostOf(location))
        && (startsWith(FileIdentities.pathOf(location), FileIdentities.pathOf(root))
            || startsWith(identities.of(location), identities.ofFolder(root)));
  }

  private static boolean startsWith(String path, String folder) {
    return path.equals(folder) || path.startsWith(Locations.child(folder, ""));
  }
}
