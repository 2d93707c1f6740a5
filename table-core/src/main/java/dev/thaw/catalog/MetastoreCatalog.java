package dev.thaw.catalog;

import static dev.thaw.catalog.CatalogErrors.inTable;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.CatalogException;
import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.metastore.ConditionalDrop;
import dev.thaw.internal.metastore.Metastore;
import dev.thaw.internal.operation.cleanup.CatalogSearch;
import dev.thaw.internal.operation.cleanup.Purge;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.CopiedTables;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.PinnedFileStore;
import dev.thaw.internal.snapshot.store.Registrations;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A catalog whose names are kept by a {@link Metastore}. It adds the checks and errors that all
 * metastores need.
 */
record MetastoreCatalog(
    Metastore metastore, Storage storage, Function<TableName, TableLoader> loaders)
    implements Catalog, ConditionalDrop {
  private static final int DROP_ATTEMPTS = 20;

  @Override
  public List<String> listDatabases() {
    return metastore.databases().stream().sorted().toList();
  }

  @Override
  public boolean databaseExists(String database) {
    return Names.isPossible(database) && metastore.databaseProperties(database) != null;
  }

  @Override
  public void createDatabase(String database, Map<String, String> properties) {
    Stream.of(database.split("\\.", -1)).forEach(Names::checked);
    if (databaseExists(database)
        || !changeOrVerify(
            () -> metastore.createDatabase(database, properties), () -> databaseExists(database))) {
      throw new AlreadyExistsException(
          "Database '" + database + "' exists already in " + metastore + ". Choose another name.");
    }
  }

  @Override
  public Map<String, String> databaseProperties(String database) {
    Map<String, String> properties =
        Names.isPossible(database) ? metastore.databaseProperties(database) : null;
    if (properties == null) {
      throw CatalogErrors.noDatabase(this, database);
    }
    return properties;
  }

  private void checkDatabase(String database) {
    databaseProperties(database);
  }

  @Override
  public void dropDatabase(String database) {
    List<String> tables = listTables(database);
    if (!tables.isEmpty()
        || !changeOrVerify(
            () -> metastore.dropDatabase(database), () -> !databaseExists(database))) {
      throw new InvalidInputException(
          "Database '%s' is not empty: it holds %s. Drop or move those first."
              .formatted(database, tables.isEmpty() ? "views or other databases" : tables));
    }
  }

  @Override
  public List<String> listTables(String database) {
    checkDatabase(database);
    return metastore.tables(database).stream().sorted().toList();
  }

  @Override
  public boolean tableExists(TableName name) {
    return isPossible(name) && metastore.exists(name.database(), name.table());
  }

  private static boolean isPossible(TableName name) {
    return Names.isPossible(name.database()) && Names.isPossible(name.table());
  }

  @Override
  public Table createTable(
      TableName name, Schema schema, PartitionSpec spec, Map<String, String> properties) {
    return inTable(
        name,
        () -> {
          checkFree(name);
          MetadataStore.Version created =
              metastore.create(
                  name.database(),
                  name.table(),
                  location -> {
                    TableMetadata metadata =
                        TableMetadata.create(location, schema, spec, properties);
                    WritePlan.checkProperties(metadata.properties());
                    MergeRules.check(metadata.schema(), metadata.properties());
                    return metadata;
                  });
          if (created == null) {
            throw CatalogErrors.tableExists();
          }
          return TableAccess.table(
              new TableHandle(name.toString(), storeOf(name), storage, created, othersThan(name)));
        });
  }

  private void checkFree(TableName name) {
    Names.checked(name.table());
    checkDatabase(name.database());
    if (tableExists(name)) {
      throw CatalogErrors.tableExists();
    }
  }

  @Override
  public Table loadTable(TableName name) {
    return inTable(
        name,
        () -> {
          MetadataStore store = isPossible(name) ? storeOf(name) : null;
          MetadataStore.Version version = store == null ? null : store.load(null);
          if (store == null || version == null) {
            throw CatalogErrors.noTable(this, name);
          }
          return TableAccess.table(
              new TableHandle(name.toString(), store, storage, version, othersThan(name)));
        });
  }

  @Override
  public Table registerTable(TableName name, String metadataFile) {
    return inTable(
        name,
        () -> {
          checkFree(name);
          String file = Locations.absolute(metadataFile);
          MetadataStore.Version version =
              Locations.isMetadataFile(file) ? new PinnedFileStore(storage, file).load(null) : null;
          if (version == null) {
            throw new NotFoundException(
                "There is no metadata file %s. Name the table's newest *.metadata.json file."
                    .formatted(file));
          } else if (Purge.isCopy(version) || CopiedTables.isCopyWithFiles(version, storage)) {
            throw new InvalidInputException(
                ("%s is a copy: its table is recorded at %s, where commits and clean-up would go."
                        + " Register the file there, or copy the rows into a new table.")
                    .formatted(file, version.metadata().location()));
          }
          register(name, file);
          return loadTable(name);
        });
  }

  private void register(TableName name, String file) {
    String own = new Registrations(storage).fileToRegister(file, metastore.id());
    List<String> copy = own.equals(file) ? List.of() : List.of(own);
    if (!changeOrVerify(
        () -> metastore.register(name.database(), name.table(), own), () -> isAt(name, own))) {
      UnusedFiles.delete(storage, copy);
      throw CatalogErrors.tableExists();
    }
    if (copy.isEmpty()) {
      UnusedFiles.delete(storage, List.of(Registrations.markerOf(file)));
    }
  }

  private boolean isAt(TableName name, String file) {
    MetadataStore.Version version = storeOf(name).load(null);
    return version != null && version.file().equals(file);
  }

  @Override
  public void renameTable(TableName name, TableName newName) {
    checkExists(name);
    inTable(
        newName,
        () -> {
          checkFree(newName);
          if (!changeOrVerify(
              () ->
                  metastore.rename(
                      name.database(), name.table(), newName.database(), newName.table()),
              () -> !tableExists(name) && tableExists(newName))) {
            checkExists(name);
            throw CatalogErrors.tableExists();
          }
          return newName;
        });
  }

  @Override
  public void dropTable(TableName name, boolean purge) {
    inTable(
        name,
        () -> {
          for (int attempt = 0; attempt < DROP_ATTEMPTS; attempt++) {
            checkExists(name);
            MetadataStore.Version last = purge ? loadForPurge(name) : null;
            Runnable afterwards = purge ? preparePurge(name, last) : prepareUnregister(name);
            if (changeOrVerify(
                () -> metastore.drop(name.database(), name.table(), last),
                () -> !tableExists(name))) {
              afterwards.run();
              return name;
            }
          }
          throw new CommitConflictException(
              "It keeps changing while it is dropped. Stop its writers first.");
        });
  }

  @Override
  public MetadataStore.@Nullable Version currentVersion(String database, String table) {
    return metastore.store(database, table).load(null);
  }

  /** REST has no conditional drop, so a new name first puts the table out of its writers' reach. */
  @Override
  public boolean dropIfCurrent(String database, String table, MetadataStore.Version version) {
    TableName name = new TableName(database, table);
    TableName aside =
        new TableName(database, "dropping_" + UUID.randomUUID().toString().replace("-", ""));
    try {
      // Even a rename that fails may have taken effect.
      renameTable(name, aside);
      MetadataStore.Version last = loadForPurge(aside);
      if (last != null && last.file().equals(version.file())) {
        dropTable(aside);
        return true;
      }
      return false;
    } finally {
      renameBack(aside, name);
    }
  }

  private void renameBack(TableName aside, TableName name) {
    try {
      if (tableExists(aside)) {
        renameTable(aside, name);
      }
    } catch (ThawException e) {
      throw new CommitConflictException(
              "It may now be named %s. If so, rename or drop it. %s"
                  .formatted(aside, e.getMessage()))
          .inTable(name);
    }
  }

  private Runnable preparePurge(TableName name, MetadataStore.@Nullable Version last) {
    if (last == null) {
      return () -> {};
    }
    Set<String> aliases = CatalogSearch.forAliases(othersThan(name), last).found().keySet();
    if (!aliases.isEmpty()) {
      throw new InvalidInputException(
          "Its files are also those of "
              + String.join(" and ", aliases)
              + ". Remove one of the names without its files first, as sys.unregister_table does.");
    }
    return new Purge(last, storage, othersThan(name))::run;
  }

  private Runnable prepareUnregister(TableName name) {
    try {
      MetadataStore.Version last = storeOf(name).load(null);
      return last == null
          ? () -> {}
          : () -> new Registrations(storage).markUnregistered(last.file());
    } catch (ThawException e) {
      // A table that cannot be read must still be possible to unregister.
      return () -> {};
    }
  }

  private OtherTables othersThan(TableName name) {
    return new OtherTables() {
      @Override
      public List<Entry> list() {
        return metastore.tablesOtherThan(name.database(), name.table(), null);
      }

      @Override
      public List<Entry> listPossibleAliases(MetadataStore.Version table) {
        return metastore.tablesOtherThan(
            name.database(), name.table(), Locations.parent(table.file()));
      }

      @Override
      public String catalogId() {
        return metastore.id();
      }
    };
  }

  private MetadataStore.@Nullable Version loadForPurge(TableName name) {
    try {
      return storeOf(name).load(null);
    } catch (MissingFileException | CorruptFileException e) {
      throw new InvalidInputException(
          "Its files cannot be found, so it was not dropped. To remove only its name, call"
              + " sys.unregister_table. "
              + e.getMessage(),
          e);
    }
  }

  @Override
  public TableLoader loader(TableName name) {
    return loaders.apply(name);
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return metastore.toString();
  }

  private MetadataStore storeOf(TableName name) {
    return metastore.store(name.database(), name.table());
  }

  /** Makes a change. If the reply is lost, checks whether the change took effect. */
  private static boolean changeOrVerify(BooleanSupplier change, BooleanSupplier tookEffect) {
    try {
      return change.getAsBoolean();
    } catch (CommitUnknownException unknown) {
      try {
        if (tookEffect.getAsBoolean()) {
          return true;
        }
      } catch (CatalogException e) {
        unknown.addSuppressed(e);
      }
      throw unknown;
    }
  }

  private void checkExists(TableName name) {
    if (!tableExists(name)) {
      throw CatalogErrors.noTable(this, name).inTable(name);
    }
  }
}
