package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Lists the files under a table's folder that could be its own.
 *
 * @param tableFolder as {@link FileIdentities#ofFolder} gives it
 */
record FolderWalk(Storage storage, FileIdentities identities, String tableFolder) {
  private static final Pattern STAGING_FILE = Pattern.compile("\\.[0-9a-f-]{36}\\.tmp");

  /** Skips hidden files, links to folders, and other tables. */
  void visit(String folder, BiConsumer<String, FileStatus> action) {
    List<FileStatus> entries = storage.list(folder);
    if (holdsOtherTable(folder, entries)) {
      return;
    }
    for (FileStatus entry : entries.stream().filter(entry -> !isHidden(entry)).toList()) {
      String location = Locations.child(folder, entry.name());
      if (!entry.isFolder()) {
        action.accept(location, entry);
      } else if (identities.ofFolder(location).equals(identities.of(location))) {
        visit(location, action);
      }
    }
  }

  /** Whether a folder lies in another table that is nested in this one's. */
  boolean isInOtherTable(String folder) {
    for (String parent = Locations.parent(folder);
        !parent.isEmpty() && identities.ofFolder(parent).startsWith(tableFolder + "/");
        parent = Locations.parent(parent)) {
      if (holdsOtherTable(parent, storage.list(parent))) {
        return true;
      }
    }
    return false;
  }

  private boolean holdsOtherTable(String folder, List<FileStatus> entries) {
    return !identities.ofFolder(folder).equals(tableFolder)
        && entries.stream()
            .filter(FileStatus::isFolder)
            .anyMatch(
                entry ->
                    switch (entry.name()) {
                      // Iceberg, and then Delta, Hudi and Paimon.
                      case "metadata" ->
                          storage.list(Locations.child(folder, entry.name())).stream()
                              .anyMatch(file -> Locations.isMetadataFile(file.name()));
                      case "_delta_log", ".hoodie", "snapshot" -> true;
                      default -> false;
                    });
  }

  /** As in Iceberg. A partition's folder may begin with an underscore too. */
  private static boolean isHidden(FileStatus entry) {
    String name = entry.name();
    return (name.startsWith(".") || name.startsWith("_"))
        && !(entry.isFolder() ? name.contains("=") : STAGING_FILE.matcher(name).matches());
  }
}
