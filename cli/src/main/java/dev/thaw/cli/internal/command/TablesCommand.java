package dev.thaw.cli.internal.command;

import dev.thaw.catalog.Catalog;
import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "tables",
    description = "List the tables of the catalog, or of one database.",
    footer = {"  thaw tables", "  thaw tables shop --format json"})
final class TablesCommand implements Runnable {
  private static final StructType COLUMNS =
      Types.struct(Field.required("database", Types.STRING), Field.required("table", Types.STRING));

  @ParentCommand
  @SuppressWarnings("NullAway.Init")
  ThawCommand thaw;

  @Parameters(arity = "0..1", paramLabel = "DATABASE", description = "Default: every database.")
  @Nullable String database;

  @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), json or csv.")
  Format format = Format.TABLE;

  @Override
  public void run() {
    TableRows printer = new TableRows(COLUMNS, format, false, thaw.streams().out());
    try (Catalog catalog = Catalog.open(thaw.catalogOptions(), Storage.local())) {
      List<String> databases = database == null ? catalog.listDatabases() : List.of(database);
      for (String each : databases) {
        catalog.listTables(each).forEach(table -> printer.print(Row.of(each, table)));
      }
      printer.flush();
      if (databases.isEmpty()) {
        thaw.note(catalog + " has no databases. --warehouse or --catalog chooses another catalog.");
      }
    }
  }
}
