package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.table.NewRef;
import org.apache.flink.table.annotation.*;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.create_tag}. */
public record CreateTag(Tables tables) implements Procedure {
  @ProcedureHint(
      arguments = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "tag", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "snapshot_id", type = @DataTypeHint("BIGINT"), isOptional = true),
        @ArgumentHint(name = "max_ref_age", type = @DataTypeHint("STRING"), isOptional = true),
        @ArgumentHint(name = "if_not_exists", type = @DataTypeHint("BOOLEAN"), isOptional = true),
        @ArgumentHint(name = "or_replace", type = @DataTypeHint("BOOLEAN"), isOptional = true)
      },
      output = @DataTypeHint("ROW<tag STRING, snapshot_id BIGINT>"))
  public Row[] call(
      ProcedureContext context,
      @Nullable String table,
      @Nullable String tag,
      @Nullable Long snapshotId,
      @Nullable String maxRefAge,
      @Nullable Boolean ifNotExists,
      @Nullable Boolean orReplace) {
    NewRef ref = tables.load(table).refs().newTag(Arguments.required("tag", tag));
    return new Row[] {
      Row.of(tag, HistoryProcedures.create(ref, snapshotId, maxRefAge, ifNotExists, orReplace))
    };
  }
}
