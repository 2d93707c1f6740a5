package dev.thaw.cli.internal.command;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import dev.thaw.table.Table;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The TABLE of a command line: a name in the catalog, a folder or a metadata file. */
record TableArgument(ThawCommand thaw, String name) {
  private boolean isPath() {
    return name.contains("/") || Locations.isMetadataFile(name);
  }

  /** Null if it is a name that the catalog lacks. */
  @Nullable Table findTable() {
    try {
      return loader().load();
    } catch (NotFoundException e) {
      if (isPath()) {
        throw e;
      }
      return null;
    }
  }

  /** Finds a table with a similar name, or with the same name in another database. */
  Optional<String> likelyTable() {
    if (isPath()) {
      return Optional.empty();
    }
    try (Catalog catalog = Catalog.open(thaw.catalogOptions(), Storage.local())) {
      Map<String, String> fullNames = new HashMap<>();
      for (String database : catalog.listDatabases()) {
        for (String table : catalog.listTables(database)) {
          fullNames.put(database + "." + table, database + "." + table);
          fullNames.putIfAbsent(table, database + "." + table);
        }
      }
      return Spelling.likely(name, fullNames.keySet()).map(fullNames::get);
    } catch (ThawException e) {
      // The original failure matters more than a suggestion.
      return Optional.empty();
    }
  }

  TableLoader loader() {
    if (isPath()) {
      return TableLoader.fromLocation(name)
          .withStorage(StorageProvider.extend(Storage.local(), thaw.catalogOptions()));
    }
    try (Catalog catalog = Catalog.open(thaw.catalogOptions(), Storage.local())) {
      List<TableName> found = possibleNames(name).filter(catalog::tableExists).toList();
      if (found.size() > 1) {
        throw new InvalidInputException(
            "'%s' names a table in each of the databases %s. Give the table's folder instead."
                .formatted(name, found.stream().map(TableName::database).toList()));
      } else if (found.size() == 1) {
        return catalog.loader(found.get(0));
      }
      return new File(name, "metadata").isDirectory()
          ? TableLoader.fromLocation(name)
          : catalog.loader(TableName.parse(name));
    }
  }

  /** Names may contain dots, so any dot, or none, may separate the database from the table. */
  private static Stream<TableName> possibleNames(String name) {
    return Stream.concat(
        IntStream.range(0, name.length())
            .filter(at -> name.charAt(at) == '.')
            .mapToObj(dot -> new TableName(name.substring(0, dot), name.substring(dot + 1))),
        Stream.of(new TableName("default", name)));
  }
}
