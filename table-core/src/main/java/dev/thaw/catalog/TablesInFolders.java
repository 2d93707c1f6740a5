package dev.thaw.catalog;

import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.store.CopiedTables;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.io.Storage;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The other tables in the given folders, which are the databases of a file-system catalog. */
record TablesInFolders(Storage storage, Supplier<List<String>> databases, String ownFolder)
    implements OtherTables {

  @Override
  public List<Entry> list() {
    return databases.get().stream()
        .flatMap(
            database ->
                storage.listNames(database).stream().map(name -> Locations.child(database, name)))
        .filter(folder -> !FileIdentities.isSameFolder(folder, ownFolder))
        .map(folder -> new Entry(folder, () -> load(folder)))
        .toList();
  }

  /** None, since a table's folder is its only name. */
  @Override
  public List<Entry> listPossibleAliases(MetadataStore.Version table) {
    return List.of();
  }

  /** A copy records the original's location, but uses its own files. */
  private MetadataStore.@Nullable Version load(String folder) {
    MetadataStore.Version version = new FolderStore(storage, folder).load(null);
    return version == null || CopiedTables.isCopyWithFiles(version, storage) ? null : version;
  }
}
