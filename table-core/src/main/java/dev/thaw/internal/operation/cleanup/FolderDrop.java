package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.store.CopiedTables;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OldMetadataFiles;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.PinnedFileStore;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops a table of the file-system catalog. Its version files go first, which frees its name, and
 * then the files that they refer to. Any other file stays, and keeps the folder in place.
 */
public record FolderDrop(Storage storage, String folder) {
  private static final Logger LOG = LoggerFactory.getLogger(FolderDrop.class);

  /**
   * An empty folder of this name, followed by a table's UUID, shows that a drop has left files
   * behind. A new table may then use the folder, and remove those files as orphans.
   */
  private static final String MARKER = ".thaw-dropped-";

  /** The UUIDs of the tables that were dropped in the folder and left files there. */
  public List<String> droppedTables() {
    return storage.listNames(folder).stream()
        .filter(name -> name.startsWith(MARKER))
        .map(name -> name.substring(MARKER.length()))
        .toList();
  }

  public void run() {
    for (String path : List.of(folder, metadataFolder())) {
      // A link is only a second name of a table that lies elsewhere.
      if (isLink(path)) {
        storage.delete(path);
        return;
      }
    }
    MetadataStore.Version last = newestReadable(versionFiles());
    String uuid = last == null ? null : last.metadata().uuid();
    storage.createFolder(
        Locations.child(
            folder, MARKER + (uuid != null && uuid.matches("[\\w-]{1,64}") ? uuid : "")));
    // Repeats, since a writer may commit while the versions are deleted.
    do {
      List<String> versions = versionFiles();
      Runnable purge = purgeOf(last);
      UnusedFiles.deleteOrFail(storage, Locations.child(metadataFolder(), FolderStore.HINT));
      // Oldest first, so that no reader sees the table go back.
      versions.forEach(file -> UnusedFiles.deleteOrFail(storage, file));
      purge.run();
      last = newestReadable(versionFiles());
    } while (last != null && Objects.equals(uuid, last.metadata().uuid()));
    if (last == null) {
      deleteEmptyFolders();
    }
  }

  /** Returns whether the folder itself is gone. Markers stay for as long as a file does. */
  public boolean deleteEmptyFolders() {
    boolean empty = true;
    List<String> markers = new ArrayList<>();
    for (FileStatus entry : storage.list(folder)) {
      String location = Locations.child(folder, entry.name());
      if (entry.name().startsWith(MARKER)) {
        markers.add(location);
      } else {
        empty &=
            entry.isFolder()
                && !isLink(location)
                && new FolderDrop(storage, location).deleteEmptyFolders();
      }
    }
    if (!empty) {
      return false;
    }
    try {
      markers.forEach(storage::delete);
      storage.delete(folder);
      return true;
    } catch (StorageException e) {
      // A writer has added a file meanwhile.
      markers.forEach(storage::createFolder);
      return false;
    }
  }

  private Runnable purgeOf(MetadataStore.@Nullable Version table) {
    if (table == null) {
      return () -> {};
    } else if (!CopiedTables.isAtRecordedLocation(table)) {
      return () -> Purge.deleteFilesOfCopy(table, storage);
    }
    Purge purge = new Purge(table, storage, OtherTables.NONE);
    // By then, the version files may be those of a new table.
    return () ->
        purge.run(name -> OldMetadataFiles.numberOf(name) < 0 && !name.equals(FolderStore.HINT));
  }

  /** A table that cannot be read must still be possible to drop. */
  private MetadataStore.@Nullable Version newestReadable(List<String> versions) {
    for (int i = versions.size() - 1; i >= 0; i--) {
      try {
        return new PinnedFileStore(storage, versions.get(i)).load(null);
      } catch (CorruptFileException | MissingFileException | UnsupportedFeatureException e) {
        LOG.debug("Looking for an older version than {}", versions.get(i), e);
      }
    }
    return null;
  }

  private List<String> versionFiles() {
    return storage.listNames(metadataFolder()).stream()
        .filter(name -> OldMetadataFiles.numberOf(name) >= 0)
        .sorted(Comparator.comparingInt(OldMetadataFiles::numberOf))
        .map(name -> Locations.child(metadataFolder(), name))
        .toList();
  }

  private String metadataFolder() {
    return Locations.child(folder, "metadata");
  }

  private static boolean isLink(String location) {
    return Files.isSymbolicLink(Locations.toPath(location));
  }
}
