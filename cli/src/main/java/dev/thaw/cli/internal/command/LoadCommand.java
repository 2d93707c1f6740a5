package dev.thaw.cli.internal.command;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.cli.internal.input.load.LoadFiles;
import dev.thaw.cli.internal.input.load.LoadPlan;
import dev.thaw.cli.internal.input.value.ColumnNames;
import dev.thaw.cli.internal.output.ProgressBar;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.sql.internal.alter.TypeParser;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.operation.count.StatementRowCounts;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "load",
    description = "Add CSV, JSON or Parquet files to a table in one commit. Create it if absent.",
    sortOptions = false,
    footer = {
      "  thaw load shop.orders orders.csv --key id",
      "  thaw load shop.events events/*.jsonl --partitioning 'days(ts)' --type price=double"
    })
final class LoadCommand implements Callable<Integer> {
  @ParentCommand
  @SuppressWarnings("NullAway.Init")
  ThawCommand thaw;

  @Parameters(index = "0", paramLabel = "TABLE", description = "db.name, or a table's folder.")
  String name = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "FILE",
      description = "A file, a folder, or - for standard input. Oldest first.")
  List<String> paths = new ArrayList<>();

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      description = "The primary key of a new table. A later row replaces an earlier one.")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--partitioning",
      paramLabel = "SPEC",
      description = "Of a new table, such as 'region, days(ts)'.")
  @Nullable String partitioning;

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      description = "A column's type in a new table, instead of the inferred one. Repeatable.")
  Map<String, String> types = new LinkedHashMap<>();

  @Mixin LoadFlags flags = new LoadFlags();

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (ProgressBar bar = new ProgressBar(thaw.streams().out().screen())) {
      Table table = new TableArgument(thaw, name).findTable();
      boolean hasKey = table == null ? !key.isEmpty() : table.schema().hasKey();
      try (LoadFiles files = new LoadFiles(hasKey)) {
        if (table == null) {
          loadNew(files, bar);
        } else {
          checkDefinition(table);
          LoadPlan plan =
              LoadPlan.forTable(
                  files.list(paths, thaw.streams().in()), flags.options(), table, bar);
          try (ExitGuard guard = new ExitGuard(thaw.streams().ownsProcess())) {
            report(table, plan, plan.load(table, bar));
          }
        }
      }
      return 0;
    } catch (RuntimeException e) {
      if (Thread.interrupted() && !(e instanceof CommitUnknownException)) {
        throw new InterruptedException();
      }
      throw e instanceof ThawException known ? known.inTable(name) : e;
    }
  }

  private void loadNew(LoadFiles files, ProgressBar bar) throws IOException {
    LoadPlan plan =
        LoadPlan.forNewTable(
            files.list(paths, thaw.streams().in()), flags.options(), parsedTypes(), key, bar);
    PartitionSpec spec = PartitionSpec.parse(plan.schema(), Objects.toString(partitioning, ""));
    try (Catalog catalog = Catalog.open(thaw.catalogOptions(), Storage.local());
        ExitGuard guard = new ExitGuard(thaw.streams().ownsProcess())) {
      CreatedTable created = new CreatedTable(catalog, TableName.parse(name));
      Table table;
      Optional<Snapshot> snapshot;
      try {
        table = created.create(plan.schema(), spec, plan.properties());
        snapshot = plan.load(table, bar);
      } catch (IOException | RuntimeException | Error e) {
        if (!(e instanceof CommitUnknownException)) {
          undo(created);
        }
        throw e;
      }
      thaw.note(
          plan.schema().columns().stream()
              .map(column -> column.name() + " " + column.type())
              .collect(Collectors.joining(", ", "Created " + table.name() + " (", ")")));
      report(table, plan, snapshot);
    }
  }

  private void undo(CreatedTable created) {
    // Storage refuses an interrupted thread.
    boolean wasInterrupted = Thread.interrupted();
    try {
      created.undo();
    } catch (ThawException e) {
      thaw.note("The new table could not be dropped again. Use DROP TABLE. " + e.getMessage());
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private Map<String, Type> parsedTypes() {
    Map<String, Type> parsed = new LinkedHashMap<>();
    types.forEach((column, type) -> parsed.put(column, TypeParser.parse(column, type)));
    return parsed;
  }

  /** The flags of a new table may be repeated for one that exists, but cannot change it. */
  private void checkDefinition(Table table) {
    Schema schema = table.schema();
    if (!key.isEmpty()) {
      requireSame(
          "--key",
          key.stream()
              .map(column -> field(schema, column).name())
              .sorted()
              .collect(Collectors.joining(", ")),
          schema.keyIds().stream().map(schema::nameOf).sorted().collect(Collectors.joining(", ")));
    }
    if (partitioning != null) {
      requireSame(
          "--partitioning",
          PartitionSpec.parse(schema, partitioning).describe(schema),
          table.partitionSpec().describe(schema));
    }
    parsedTypes()
        .forEach(
            (column, type) ->
                requireSame(
                    "--type " + column, type.toString(), field(schema, column).type().toString()));
  }

  private static Field field(Schema schema, String name) {
    int position = ColumnNames.positions(List.of(name), schema.struct().names())[0];
    return position < 0 ? schema.field(name) : schema.columns().get(position);
  }

  private static void requireSame(String flag, String given, String actual) {
    if (!given.equals(actual)) {
      throw new InvalidInputException(
          "%s is '%s', but the table exists and has %s. Leave the flag out, or load into a new table."
              .formatted(flag, given, actual.isEmpty() ? "none" : "'" + actual + "'"));
    }
  }

  private void report(Table table, LoadPlan plan, Optional<Snapshot> committed) {
    plan.notes().forEach(thaw::note);
    StatementRowCounts counts = new StatementRowCounts();
    if (committed.isPresent()) {
      TableHandle handle = TableAccess.handle(table);
      RowCommit commit =
          RowCommit.of(
              handle,
              CommitTarget.MAIN,
              handle.metadata().history().snapshot(committed.get().id()));
      counts.add(commit);
      long merged = plan.rowCount() - commit.addedRows();
      if (merged > 0) {
        thaw.note(
            "Of %s read, %s had a key that occurs again."
                .formatted(Text.count(plan.rowCount(), "row"), Text.count(merged, "row")));
      }
    }
    counts.lines(Set.of(table.name())).forEach(thaw::note);
  }
}
