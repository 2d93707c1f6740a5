package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.filter.Filter;
import dev.thaw.flink.sql.internal.filter.WhereParser;
import dev.thaw.internal.TableAccess;
import dev.thaw.table.Erasure;
import dev.thaw.table.Table;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code erase}, which takes rows and their earlier versions out of every file of a table. */
public record Erase(ProcedureTables tables) implements CheckedProcedure {
  @ProcedureHint(
      output =
          @DataTypeHint(
              "ROW<deleted_rows_count BIGINT, erased_files_count BIGINT, dropped_snapshots"
                  + " ARRAY<BIGINT>, dropped_tags ARRAY<STRING>, dropped_branches ARRAY<STRING>,"
                  + " dropped_consumers ARRAY<STRING>, dropped_archive BOOLEAN>"))
  public Row[] call(
      ProcedureContext context,
      @ArgumentHint(name = "table") @Nullable String table,
      @ArgumentHint(name = "where") @Nullable String where,
      @ArgumentHint(name = "force", isOptional = true) @Nullable Boolean force,
      @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun) {
    String condition = Arguments.required("where", where);
    Table loaded = tables.load(table);
    Filter filter =
        TableAccess.handle(loaded)
            .explained(
                () ->
                    WhereParser.parseExactly(condition, loaded.schema(), Arguments.zone(context)));
    Erasure erasure = loaded.cleanup().newErasure(filter).force(Boolean.TRUE.equals(force));
    Erasure.Result result = Boolean.TRUE.equals(dryRun) ? erasure.dryRun() : erasure.commit();
    return new Row[] {
      Row.of(
          result.rows(),
          result.files(),
          result.snapshots().toArray(Long[]::new),
          result.tags().toArray(String[]::new),
          result.branches().toArray(String[]::new),
          result.consumers().toArray(String[]::new),
          result.archive())
    };
  }
}
