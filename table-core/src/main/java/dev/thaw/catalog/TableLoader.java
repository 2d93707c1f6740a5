package dev.thaw.catalog;

import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.CatalogOption;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.metastore.type.CatalogType;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.PinnedFileStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import dev.thaw.table.Table;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says where a table is, in a form that can be sent to another process and opened there. */
public final class TableLoader implements Serializable {
  private static final long serialVersionUID = 1L;

  private sealed interface Address extends Serializable {}

  private record InCatalog(CatalogOptions options, TableName name) implements Address {}

  private record AtLocation(String location) implements Address {}

  private final Address address;
  private final Storage storage;
  private final boolean moved;

  private TableLoader(Address address, Storage storage, boolean moved) {
    this.address = address;
    this.storage = storage;
    this.moved = moved;
  }

  /** A table in the catalog with these options, which are those of {@link Catalog#open}. */
  public static TableLoader fromCatalog(Map<String, String> options, TableName name) {
    Map<String, String> fixed = new HashMap<>(options);
    // Relative paths must mean the same in every process.
    if (CatalogType.of(options).warehouseIsFolder()) {
      fixed.computeIfPresent(
          CatalogOption.WAREHOUSE.key(),
          (key, folder) ->
              folder.isBlank() || folder.contains("${") ? folder : Locations.absolute(folder));
    }
    return new TableLoader(new InCatalog(new CatalogOptions(fixed), name), Storage.local(), false);
  }

  /** A table by its folder, or, read-only, by one of its {@code *.metadata.json} files. */
  public static TableLoader fromLocation(String location) {
    return new TableLoader(new AtLocation(Locations.absolute(location)), Storage.local(), false);
  }

  /** Reaches files through this storage instead of the local file system. */
  public TableLoader withStorage(Storage other) {
    return new TableLoader(address, other, moved);
  }

  /** How the table's files are reached. */
  public Storage storage() {
    return address instanceof InCatalog inCatalog
        ? StorageProvider.extend(storage, inCatalog.options().given())
        : storage;
  }

  /**
   * Opens a moved table read-only: paths under its recorded location are read from the folder where
   * its metadata is now. A copy that is opened by its folder, its metadata file or a file-system
   * catalog is recognised without this.
   */
  public TableLoader moved() {
    return new TableLoader(address, storage, true);
  }

  /** Reads the table's current metadata again on each call. Fails if there is no such table. */
  public Table load() {
    Table table =
        address instanceof InCatalog inCatalog
            ? load(inCatalog)
            : load(((AtLocation) address).location());
    return moved ? TableAccess.table(TableAccess.handle(table).moved()) : table;
  }

  private Table load(InCatalog table) {
    try (Catalog catalog = Catalog.open(table.options().given(), storage)) {
      return catalog.loadTable(table.name());
    }
  }

  private Table load(String location) {
    try {
      MetadataStore store =
          Locations.isMetadataFile(location)
              ? new PinnedFileStore(storage, location)
              : new FolderStore(storage, location);
      MetadataStore.Version version = store.load(null);
      if (version == null) {
        throw new NotFoundException(
            "There is no such metadata file, or no metadata/vN.metadata.json in that folder. "
                + "For a table of another kind of catalog, name its current *.metadata.json file.");
      }
      OtherTables siblings =
          new TablesInFolders(storage, () -> List.of(Locations.parent(location)), location);
      return TableAccess.table(TableHandle.foundAt(location, store, storage, version, siblings));
    } catch (ThawException e) {
      throw e.inTable(location);
    }
  }

  /** The table's name or location. */
  @Override
  public String toString() {
    return address instanceof InCatalog inCatalog
        ? inCatalog.name().toString()
        : ((AtLocation) address).location();
  }
}
