package dev.thaw.internal.operation.cleanup;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.StorageException;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OldMetadataFiles;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One listing of the files in all of a table's folders that its snapshots do not use, of any age.
 * Earlier metadata files are among them, and the files that are named for other tables are not. The
 * table's {@link EarlierLocations} are listed too, but nothing there may be deleted.
 */
public final class UnreferencedFiles {
  private final TableHandle table;
  private final FileIdentities identities = new FileIdentities();
  private final ReachableFiles reachable;
  private final MetadataStore.Version version;
  private final Map<String, OrphanOwnership> folders = new LinkedHashMap<>();
  private final Map<String, FileStatus> files = new TreeMap<>();
  private final Set<String> present = new HashSet<>();
  private final List<String> earlierLocations;
  private final Set<String> leftBehind = new HashSet<>();

  /** Fails if no file may be deleted from the table. */
  public UnreferencedFiles(TableHandle table) {
    this.table = table;
    this.reachable = new ReachableFiles(table);
    MetadataStore.Version before = table.refreshVersion();
    TableFolders.checkMayDelete(table, before);
    TableMetadata metadata = before.metadata();
    FolderWalk walk =
        new FolderWalk(table.storage(), identities, identities.ofFolder(metadata.location()));
    for (String folder : new TableFolders(metadata, identities).outermost()) {
      OrphanOwnership ownership = new OrphanOwnership(table, identities, folder);
      folders.put(folder, ownership);
      walk.visit(
          folder,
          (location, file) -> {
            ownership.notice(location);
            present.add(identities.of(location));
            if (Locations.isMetadataFile(location) || !ownership.isNamedForOtherTable(location)) {
              files.put(location, file);
            }
          });
    }
    earlierLocations = EarlierLocations.of(table, metadata);
    earlierLocations.forEach(location -> listEarlier(location, metadata.uuid()));
    // Loaded after the listing, so that a file that was committed in between is in this version.
    version = reachable.refresh(identities);
    SharedFolders.checkSoleOwner(
        table.storage(), version, ReferencedFiles.metadataFileNames(version));
    files.keySet().retainAll(new HashSet<>(reachable.unreachable(files.keySet(), identities)));
    files.values().removeIf(file -> file.name().equals(Locations.name(version.file())));
  }

  private void listEarlier(String folder, @Nullable String uuid) {
    new FolderWalk(table.storage(), identities, identities.ofFolder(folder))
        .visit(
            folder,
            (location, file) -> {
              if (present.add(identities.of(location))
                  && (Locations.isMetadataFile(location)
                      ? Objects.equals(uuid, SharedFolders.uuidIn(table.storage(), location))
                      : !OwnedIds.isOfOtherThan(uuid, location))) {
                files.put(location, file);
                leftBehind.add(location);
              }
            });
  }

  public List<String> earlierLocations() {
    return earlierLocations;
  }

  /** Whether a file lies in an earlier location, and in none of the table's folders. */
  public boolean isLeftBehind(String location) {
    return leftBehind.contains(location);
  }

  /** The files of a table that clean-up never deletes, since they were imported from elsewhere. */
  public static List<String> notOwnedBy(TableMetadata table, Collection<String> locations) {
    TableFolders own = new TableFolders(table, new FileIdentities());
    return locations.stream().filter(location -> !own.owns(location)).sorted().toList();
  }

  /** The version that does not use them. */
  public TableMetadata metadata() {
    return version.metadata();
  }

  public String metadataFile() {
    return version.file();
  }

  /** By location. */
  public Map<String, FileStatus> files() {
    return Collections.unmodifiableMap(files);
  }

  public FileStatus statusOf(String location) {
    return requireNonNull(files.get(location));
  }

  /** Whether a file was in the listing, used or not, and has not been deleted through this. */
  public boolean has(String location) {
    return present.contains(identities.of(location));
  }

  public boolean exists(String location) {
    return has(location) || table.storage().status(location) != null;
  }

  /** Those that are still unused, are the table's own, and that no other table needs. */
  public List<String> deletable(List<String> locations) {
    if (locations.isEmpty()) {
      return locations;
    }
    MetadataStore.Version now = reachable.refresh(identities);
    List<String> unused =
        reachable.unreachable(locations, identities).stream()
            .filter(location -> !isLeftBehind(location))
            .toList();
    List<String> own = new ArrayList<>();
    folders.forEach(
        (folder, ownership) ->
            own.addAll(
                ownership.ownAmong(
                    unused.stream()
                        .filter(location -> location.startsWith(Locations.child(folder, "")))
                        .toList(),
                    now)));
    return own;
  }

  /** The same for files that the table's snapshots once had, which shows whose they are. */
  public List<String> deletableCommitted(List<String> locations) {
    if (locations.isEmpty()) {
      return locations;
    }
    MetadataStore.Version now = reachable.refresh(identities);
    Set<String> ofAliases =
        ReferencedFiles.identitiesOf(
            new Aliases(table).of(now, Set.of()), table.storage(), identities);
    return reachable.unreachable(locations, identities).stream()
        .filter(location -> !ofAliases.contains(identities.of(location)) && !isLeftBehind(location))
        .toList();
  }

  /** A numbered metadata file is emptied instead; see {@link OldMetadataFiles}. */
  public void delete(String location) {
    if (OldMetadataFiles.numberOf(location) >= 0 && Locations.isLocal(location)) {
      table.storage().replace(location, new byte[0]);
    } else {
      UnusedFiles.deleteOrFail(table.storage(), location);
    }
    present.remove(identities.of(location));
  }

  /** Their names hold partition values. */
  public void removeEmptyPartitionFolders() {
    folders.keySet().forEach(folder -> removeIfEmpty(folder, false));
  }

  /** Returns whether the folder is gone. */
  private boolean removeIfEmpty(String folder, boolean isOfPartition) {
    Storage storage = table.storage();
    List<String> checksums = new ArrayList<>();
    boolean goes = isOfPartition;
    for (FileStatus entry : storage.list(folder)) {
      String child = Locations.child(folder, entry.name());
      if (entry.isFolder() && identities.ofFolder(child).equals(identities.of(child))) {
        goes &= removeIfEmpty(child, entry.name().contains("="));
      } else if (entry.name().startsWith(".") && entry.name().endsWith(".crc")) {
        checksums.add(child);
      } else {
        goes = false;
      }
    }
    try {
      if (goes) {
        checksums.forEach(storage::delete);
        storage.delete(folder);
      }
      return goes;
    } catch (StorageException e) {
      // A writer may just have put a file there.
      if (storage.listNames(folder).isEmpty()) {
        throw e;
      }
      return false;
    }
  }
}
