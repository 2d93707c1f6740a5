package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.Compactor;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.convert_equality_deletes}. */
public record ConvertEqualityDeletes(Tables tables) implements CheckedProcedure {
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
    FlinkTaskRunner runner =
        new FlinkTaskRunner(
            context,
            "Convert equality deletes of " + handle.name(),
            tables.catalog().loader(tables.name(table)),
            new OptionValues(Map.of()));
    CompactionResult outcome =
        new Compactor(handle, Objects.requireNonNullElse(branch, History.MAIN), runner)
            .convertEqualityDeletes();
    return new Row[] {Row.of(outcome.removedEqualityDeleteFiles(), outcome.addedDeleteFiles())};
  }
}
