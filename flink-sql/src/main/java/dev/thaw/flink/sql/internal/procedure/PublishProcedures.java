package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.table.Refs;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that apply another branch's or staged changes to a branch. */
public final class PublishProcedures {
  private static final String RESULT = "ROW<source_snapshot_id BIGINT, current_snapshot_id BIGINT>";

  private PublishProcedures() {}

  /** {@code fast_forward}. */
  public record FastForward(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(
        output =
            @DataTypeHint("ROW<branch_updated STRING, previous_ref BIGINT, updated_ref BIGINT>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "branch") @Nullable String branch,
        @ArgumentHint(name = "to") @Nullable String to) {
      Refs.Move move =
          tables
              .load(table)
              .refs()
              .fastForward(Arguments.required("branch", branch), Arguments.required("to", to));
      return new Row[] {Row.of(branch, move.previousSnapshotId(), move.snapshot().id())};
    }
  }

  /** {@code cherrypick_snapshot}. */
  public record CherryPick(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "snapshot_id") @Nullable Long snapshotId) {
      return result(
          tables.load(table).refs().cherryPick(Arguments.required("snapshot_id", snapshotId)));
    }
  }

  /** {@code publish_changes}. */
  public record Publish(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "wap_id") @Nullable String wapId) {
      return result(tables.load(table).refs().publish(Arguments.required("wap_id", wapId)));
    }
  }

  private static Row[] result(Refs.Applied applied) {
    return new Row[] {Row.of(applied.sourceSnapshotId(), applied.snapshot().id())};
  }
}
