package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.table.Refs;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * The procedures that move a branch's head: back to an earlier snapshot, or on to changes made
 * elsewhere.
 */
public final class HeadProcedures {
  private static final String MOVED =
      "ROW<previous_snapshot_id BIGINT, current_snapshot_id BIGINT>";

  private static final String APPLIED =
      "ROW<source_snapshot_id BIGINT, current_snapshot_id BIGINT>";

  private HeadProcedures() {}

  /** {@code rollback_to_snapshot}. */
  public record RollBackToSnapshot(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(MOVED))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "snapshot_id") @Nullable Long snapshotId) {
      return result(
          tables.load(table).refs().rollBackTo(Arguments.required("snapshot_id", snapshotId)));
    }
  }

  /** {@code rollback_to_timestamp}. */
  public record RollBackToTime(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(MOVED))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "timestamp", type = @DataTypeHint("TIMESTAMP(3)"))
            @Nullable LocalDateTime timestamp,
        @ArgumentHint(name = "or_earlier", isOptional = true) @Nullable Boolean orEarlier) {
      ZonedDateTime time =
          Arguments.required("timestamp", timestamp).atZone(Arguments.zone(context));
      return result(tables.load(table).refs().rollBackTo(time, Boolean.TRUE.equals(orEarlier)));
    }
  }

  /** {@code set_current_snapshot}. */
  public record SetCurrent(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(MOVED))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "snapshot_id", isOptional = true) @Nullable Long snapshotId,
        @ArgumentHint(name = "ref", isOptional = true) @Nullable String ref) {
      Refs refs = tables.load(table).refs();
      if (snapshotId != null && ref == null) {
        return result(refs.rollBackTo(snapshotId));
      } else if (ref != null && snapshotId == null) {
        return result(refs.rollBackTo(ref));
      }
      throw new InvalidInputException(
          "set_current_snapshot takes either 'snapshot_id' or 'ref'. Give one of them.");
    }
  }

  private static Row[] result(Refs.Move move) {
    return new Row[] {Row.of(move.previousSnapshotId(), move.snapshot().id())};
  }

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
    @ProcedureHint(output = @DataTypeHint(APPLIED))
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
    @ProcedureHint(output = @DataTypeHint(APPLIED))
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
