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

/** The procedures that make another snapshot the current one. */
public final class RollbackProcedures {
  private static final String RESULT =
      "ROW<previous_snapshot_id BIGINT, current_snapshot_id BIGINT>";

  private RollbackProcedures() {}

  /** {@code rollback_to_snapshot}. */
  public record ToSnapshot(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "snapshot_id") @Nullable Long snapshotId) {
      return result(
          tables.load(table).refs().rollBackTo(Arguments.required("snapshot_id", snapshotId)));
    }
  }

  /** {@code rollback_to_timestamp}. */
  public record ToTimestamp(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(RESULT))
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
    @ProcedureHint(output = @DataTypeHint(RESULT))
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
}
