package dev.thaw.internal.metastore.jdbc;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.Registrations;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.Storage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row of {@code iceberg_tables}, which names the table's current metadata file. */
record JdbcStore(
    CatalogDatabase database, Storage storage, String catalog, String namespace, String table)
    implements MetadataStore {
  private static final String ROW =
      " WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";

  /** Null if there is no row, or if the row is a view. */
  @Nullable String currentFile() {
    return database.query("SELECT * FROM iceberg_tables" + ROW, catalog, namespace, table).stream()
        .filter(JdbcStore::isTable)
        .findFirst()
        .map(row -> row.get("metadata_location"))
        .orElse(null);
  }

  static boolean isTable(Map<String, String> row) {
    return row.getOrDefault(CatalogDatabase.TYPE_COLUMN, "TABLE").equals("TABLE");
  }

  @Override
  public @Nullable Version load(@Nullable Version known) {
    for (String file = currentFile(); file != null; ) {
      if (known != null && known.file().equals(file)) {
        return known;
      }
      try {
        return Version.ofUniqueFile(
            MetadataReader.read(file, storage.readAll(file)), file, Map.of());
      } catch (MissingFileException e) {
        // Since the look-up, another writer may have committed and deleted this file.
        String missing = file;
        file = currentFile();
        if (missing.equals(file)) {
          throw e;
        }
      }
    }
    return null;
  }

  @Override
  public @Nullable Version swap(@Nullable Version base, TableMetadata next) {
    int number = base == null ? 0 : Registrations.numberOf(base.file()) + 1;
    boolean gzip = next.properties().get(TableProperty.GZIP_METADATA);
    String file =
        Locations.child(next.metadataFolder(), Registrations.fileName(number, database.id(), gzip));
    storage.write(file, next.toBytes(gzip));
    boolean swapped =
        base == null
            ? insert(file)
            : database.change(
                "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ?"
                    + ROW
                    + " AND metadata_location = ?",
                file,
                base.file(),
                catalog,
                namespace,
                table,
                base.file());
    if (!swapped) {
      UnusedFiles.delete(storage, List.of(file));
      return null;
    }
    return Version.ofUniqueFile(next, file, Map.of());
  }

  boolean insert(String file) {
    String columns =
        "INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, metadata_location";
    try {
      return database.change(
          columns
              + (database.hasTypeColumn()
                  ? ", iceberg_type) VALUES (?, ?, ?, ?, 'TABLE')"
                  : ") VALUES (?, ?, ?, ?)"),
          catalog,
          namespace,
          table,
          file);
    } catch (CommitUnknownException e) {
      if (file.equals(currentFile())) {
        return true;
      }
      throw e;
    }
  }

  boolean renameTo(JdbcStore other) {
    return database.change(
        "UPDATE iceberg_tables SET table_namespace = ?, table_name = ?" + ROW,
        other.namespace,
        other.table,
        catalog,
        namespace,
        table);
  }

  boolean delete(String file) {
    return database.change(
        "DELETE FROM iceberg_tables" + ROW + " AND metadata_location = ?",
        catalog,
        namespace,
        table,
        file);
  }
}
