package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.sql.internal.filter.WhereParser;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.Compactor;
import dev.thaw.internal.operation.compact.TaskRunner;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that compact a table in a Flink job. */
public final class CompactionProcedures {
  private CompactionProcedures() {}

  /** {@code rewrite_data_files}. */
  public record RewriteDataFiles(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(
        output =
            @DataTypeHint(
                "ROW<rewritten_data_files_count INT, added_data_files_count INT,"
                    + " rewritten_bytes_count BIGINT, failed_data_files_count INT,"
                    + " removed_delete_files_count INT>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "strategy", isOptional = true) @Nullable String strategy,
        @ArgumentHint(name = "sort_order", isOptional = true) @Nullable String sortOrder,
        @ArgumentHint(name = "options", isOptional = true) @Nullable String options,
        @ArgumentHint(name = "where", isOptional = true) @Nullable String where,
        @ArgumentHint(name = "branch", isOptional = true) @Nullable String branch) {
      TableHandle handle = TableAccess.handle(tables.load(table));
      CompactionResult outcome =
          handle.explained(
              () -> {
                Map<String, String> given = optionsOf(Objects.requireNonNullElse(options, ""));
                OptionValues workspace = takeWorkspace(given);
                Filter filter =
                    where == null
                        ? Filter.all()
                        : WhereParser.parse(
                            where, handle.metadata().schema(), Arguments.zone(context));
                String job = "Rewrite data files of " + handle.name();
                TaskRunner runner =
                    new FlinkTaskRunner(context, job, tables.loader(table), workspace);
                return compactor(handle, branch, runner)
                    .rewrite(filter, orderOf(strategy, sortOrder), given);
              });
      return new Row[] {
        Row.of(
            outcome.removedDataFiles(),
            outcome.addedDataFiles(),
            outcome.removedDataBytes(),
            outcome.refusedDataFiles(),
            outcome.removedDeleteFiles())
      };
    }
  }

  /** {@code convert_equality_deletes}. */
  public record ConvertEqualityDeletes(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(
        output =
            @DataTypeHint(
                "ROW<converted_equality_delete_files_count INT, added_position_delete_files_count"
                    + " INT>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "branch", isOptional = true) @Nullable String branch) {
      TableHandle handle = TableAccess.handle(tables.load(table));
      String job = "Convert equality deletes of " + handle.name();
      TaskRunner runner =
          new FlinkTaskRunner(context, job, tables.loader(table), new OptionValues(Map.of()));
      CompactionResult outcome = compactor(handle, branch, runner).convertEqualityDeletes();
      return new Row[] {Row.of(outcome.removedEqualityDeleteFiles(), outcome.addedDeleteFiles())};
    }
  }

  private static Compactor compactor(
      TableHandle table, @Nullable String branch, TaskRunner runner) {
    return new Compactor(table, Objects.requireNonNullElse(branch, History.MAIN), runner);
  }

  private static @Nullable String orderOf(@Nullable String strategy, @Nullable String sortOrder) {
    if (strategy == null || (strategy.equalsIgnoreCase("binpack") && sortOrder == null)) {
      return sortOrder;
    } else if (strategy.equalsIgnoreCase("sort")) {
      return Objects.requireNonNullElse(sortOrder, "");
    }
    throw new InvalidInputException(
        "The argument 'strategy' is '"
            + strategy
            + "'. Give 'binpack', or 'sort', which alone takes a 'sort_order'.");
  }

  /** Flink passes no map to a procedure, so options come as {@code key=value, key=value}. */
  private static Map<String, String> optionsOf(String text) {
    Map<String, String> options = new HashMap<>();
    for (String entry : text.isBlank() ? new String[0] : text.split(",", -1)) {
      String[] parts = entry.split("=", 2);
      if (parts.length < 2 || options.put(parts[0].strip(), parts[1].strip()) != null) {
        throw new InvalidInputException(
            "The argument 'options' is '"
                + text
                + "'. Write it like 'min-input-files=2, rewrite-all=true', with each key once.");
      }
    }
    return options;
  }

  private static OptionValues takeWorkspace(Map<String, String> options) {
    Map<String, String> taken = new HashMap<>(options);
    options.remove(WorkspaceOptions.MEMORY_BUDGET.key());
    options.remove(WorkspaceOptions.SPILL_DIRECTORY.key());
    taken.keySet().removeAll(options.keySet());
    OptionValues workspace = new OptionValues(taken);
    WorkspaceOptions.check(workspace);
    return workspace;
  }
}
