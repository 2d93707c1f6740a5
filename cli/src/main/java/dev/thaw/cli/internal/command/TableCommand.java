package dev.thaw.cli.internal.command;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import dev.thaw.schema.StructType;
import dev.thaw.table.Table;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** A command that reads one table, without Flink. */
abstract class TableCommand implements Callable<Integer> {
  @ParentCommand
  @SuppressWarnings("NullAway.Init")
  ThawCommand thaw;

  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "db.name, a table's folder, or a *.metadata.json file.")
  String name = "";

  @Option(
      names = "--moved",
      description = "Look for the table's files beside its metadata. A copy is found without this.")
  boolean moved;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (default) or json; for diff and tail also debezium-json.")
  Format format = Format.TABLE;

  abstract void run(Table table) throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    Table table;
    try {
      table = (moved ? loader().moved() : loader()).load();
    } catch (NotFoundException e) {
      int status = thaw.report(e);
      likelyTable().ifPresent(thaw::suggest);
      return status;
    }
    try {
      run(table);
      return 0;
    } catch (ThawException e) {
      int status = thaw.report(e.inTable(table.name()));
      // End the output with a whole line.
      out().flush();
      return status;
    }
  }

  final TableRows printer(StructType columns, boolean changes) {
    return new TableRows(columns, format, changes, out());
  }

  final Output out() {
    return thaw.streams().out();
  }

  private boolean isPath() {
    return name.contains("/") || isMetadataFile();
  }

  final boolean isMetadataFile() {
    return Locations.isMetadataFile(name);
  }

  /** Finds a table with a similar name, or with the same name in another database. */
  private Optional<String> likelyTable() {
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

  private TableLoader loader() {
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
