package dev.thaw.internal.metastore;

import dev.thaw.error.CatalogException;
import dev.thaw.internal.base.option.CatalogOption;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A service that maps names to tables. Each kind of catalog except the file-system catalog
 * implements it. It holds no connection or thread between calls. A change whose outcome is not
 * known raises {@link dev.thaw.error.CommitUnknownException}.
 */
public interface Metastore {
  List<String> databases();

  /** Null if there is no such database. */
  @Nullable Map<String, String> databaseProperties(String database);

  /** Returns false if it exists. */
  boolean createDatabase(String database, Map<String, String> properties);

  /** Returns false if it is not empty. */
  boolean dropDatabase(String database);

  List<String> tables(String database);

  boolean exists(String database, String table);

  MetadataStore store(String database, String table);

  /**
   * Returns the first version, or null if the name is taken. {@code at} makes the metadata for the
   * location that the metastore chooses.
   */
  MetadataStore.@Nullable Version create(
      String database, String table, Function<String, TableMetadata> at);

  /** Returns false if the name is taken. */
  boolean register(String database, String table, String metadataFile);

  /** Returns false if the table is gone or the new name is taken. */
  boolean rename(String database, String table, String newDatabase, String newTable);

  /** Returns false if the table is gone, or is known to have changed since {@code toPurge}. */
  boolean drop(String database, String table, MetadataStore.@Nullable Version toPurge);

  /** Identifies the service, whichever catalog name or database a client uses. */
  default String id() {
    return toString();
  }

  /**
   * All tables but this one. With a {@code folder}, it may leave out those whose metadata file lies
   * elsewhere. For a database that cannot be listed, there is an entry that fails to load.
   */
  default List<OtherTables.Entry> tablesOtherThan(
      String database, String table, @Nullable String folder) {
    List<OtherTables.Entry> entries = new ArrayList<>();
    for (String other :
        Stream.concat(Stream.of(database), databases().stream()).distinct().toList()) {
      try {
        for (String name : tables(other)) {
          if (!other.equals(database) || !name.equals(table)) {
            entries.add(
                new OtherTables.Entry(other + "." + name, () -> store(other, name).load(null)));
          }
        }
      } catch (CatalogException e) {
        entries.add(
            new OtherTables.Entry(
                other,
                () -> {
                  throw e;
                }));
      }
    }
    return entries;
  }

  /** The levels of a database's namespace. Dots separate them. */
  static List<String> levels(CatalogOptions options, String database) {
    return Stream.of(options.get(CatalogOption.BASE_NAMESPACE), database)
        .filter(part -> !part.isEmpty())
        .flatMap(part -> Stream.of(part.split("\\.", -1)))
        .toList();
  }
}
