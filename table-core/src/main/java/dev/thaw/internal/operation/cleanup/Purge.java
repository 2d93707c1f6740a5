package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.ThawException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.store.CopiedTables;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OldMetadataFiles;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.Registrations;
import dev.thaw.internal.storage.MovedStorage;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the files of a table that is dropped: those that its metadata refers to, that lie in its
 * folders, and that it does not need under another name. Construct it before the name is dropped,
 * since the constructor may fail, and run it afterwards.
 */
public final class Purge {
  private static final Logger LOG = LoggerFactory.getLogger(Purge.class);

  private final MetadataStore.Version last;
  private final Storage storage;
  private final FileIdentities identities = new FileIdentities();
  private final Set<String> ofAliases;

  public Purge(MetadataStore.Version last, Storage storage, OtherTables catalog) {
    this.last = last;
    this.storage = storage;
    this.ofAliases =
        keepsFiles()
            ? Set.of()
            : ReferencedFiles.identitiesOf(
                new Aliases(storage, catalog, () -> last).of(last, Set.of()), storage, identities);
  }

  /** Whether a metadata file is a copy, whose snapshots still name the original's files. */
  public static boolean isCopy(MetadataStore.Version version) {
    return !new TableFolders(version.metadata(), new FileIdentities()).holds(version.file());
  }

  /**
   * Deletes the files of a copy, whose metadata still has the original's locations. Its own
   * metadata files are left to the caller.
   */
  static void deleteFilesOfCopy(MetadataStore.Version copy, Storage storage) {
    FileIdentities identities = new FileIdentities();
    String folder = CopiedTables.actualLocation(copy);
    MovedStorage moved = new MovedStorage(storage, copy.metadata().location(), folder);
    // By real path, since a link in the copy may lead into the original.
    String inside = Locations.child(identities.ofFolder(folder), "");
    forEachFile(
        copy,
        moved,
        recorded -> {
          String location = moved.resolve(recorded);
          if (identities.of(location).startsWith(inside)
              && OldMetadataFiles.numberOf(location) < 0) {
            UnusedFiles.tryDelete(storage, location);
          }
        });
  }

  public void run() {
    run(name -> true);
  }

  /** Deletes only files whose names pass the filter. */
  void run(Predicate<String> filter) {
    if (keepsFiles()) {
      LOG.info("The files of {} stay, since other tables may share them", last.file());
      return;
    }
    deleteNamedFiles(filter);
    try {
      if (ofAliases.isEmpty()) {
        // No engine's orphan clean-up would find a pack that the metadata does not name.
        Archive.storedBefore(storage, last.metadata(), Long.MAX_VALUE)
            .forEach(pack -> UnusedFiles.tryDelete(storage, pack));
        TableFolders.metadataFolders(last)
            .forEach(folder -> deleteOlderMetadataFiles(folder, filter));
      }
    } catch (ThawException e) {
      LOG.warn("Some old metadata files or packs of {} stay: {}", last.file(), e.getMessage());
    }
  }

  private void deleteNamedFiles(Predicate<String> filter) {
    TableFolders folders = new TableFolders(last.metadata(), identities);
    forEachFile(
        last,
        storage,
        location -> {
          if (filter.test(Locations.name(location))
              && folders.owns(location)
              && !ofAliases.contains(identities.of(location))) {
            UnusedFiles.tryDelete(storage, location);
          }
        });
  }

  private boolean keepsFiles() {
    return isCopy(last)
        || CopiedTables.isCopyWithFiles(last, storage)
        || !last.metadata().properties().get(TableProperty.GC_ENABLED);
  }

  /**
   * Deletes the versions that have left the metadata log, and a file-system catalog's leftovers.
   */
  private void deleteOlderMetadataFiles(String folder, Predicate<String> filter) {
    String uuid = last.metadata().uuid();
    List<String> ofFolderStore = new ArrayList<>();
    boolean hasOtherFolderStore = false;
    List<FileStatus> files =
        storage.list(folder).stream().filter(file -> filter.test(file.name())).toList();
    Set<String> names = files.stream().map(FileStatus::name).collect(Collectors.toSet());
    for (FileStatus file : files) {
      String location = Locations.child(folder, file.name());
      boolean numbered = OldMetadataFiles.numberOf(location) >= 0;
      if (file.name().equals(FolderStore.HINT) || (numbered && file.length() == 0)) {
        ofFolderStore.add(location);
      } else if (numbered || Registrations.isOfOtherCatalog(file.name())) {
        if (uuid != null && uuid.equalsIgnoreCase(SharedFolders.uuidIn(storage, location))) {
          UnusedFiles.tryDelete(storage, location);
          String marker = Registrations.markerOf(location);
          if (names.contains(Locations.name(marker))) {
            UnusedFiles.tryDelete(storage, marker);
          }
        } else {
          hasOtherFolderStore |= numbered;
        }
      }
    }
    if (!hasOtherFolderStore) {
      ofFolderStore.forEach(location -> UnusedFiles.tryDelete(storage, location));
    }
  }

  private static void forEachFile(
      MetadataStore.Version table, Storage storage, Consumer<String> action) {
    ReferencedFiles.forEach(
        table,
        storage,
        action,
        e -> LOG.warn("Some files of {} stay: {}", table.file(), e.getMessage()));
  }
}
