package dev.thaw.catalog;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import java.util.function.Supplier;

/** The errors that all catalogs share. They name a catalog by its {@code toString}. */
final class CatalogErrors {
  private CatalogErrors() {}

  static NotFoundException noDatabase(Catalog catalog, String database) {
    return new NotFoundException(
        "Database '%s' does not exist in %s. Create it, or use one of %s."
            .formatted(database, catalog, catalog.listDatabases()));
  }

  static NotFoundException noTable(Catalog catalog, TableName name) {
    String database = name.database();
    String others =
        catalog.databaseExists(database)
            ? "The tables of '" + database + "' are: " + catalog.listTables(database)
            : "The databases are: " + catalog.listDatabases();
    return new NotFoundException("It does not exist in " + catalog + ". " + others + ".");
  }

  static AlreadyExistsException tableExists() {
    return new AlreadyExistsException("It exists already. Drop it first, or choose another name.");
  }

  /** Runs work, and adds the table's name to its error. */
  static <T> T inTable(TableName name, Supplier<T> work) {
    try {
      return work.get();
    } catch (ThawException e) {
      throw e.inTable(name);
    }
  }
}
