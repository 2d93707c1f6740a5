package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.table.NewRef;
import dev.thaw.table.Table;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that create, move and drop branches. */
public final class BranchProcedures {
  private static final String RESULT = "ROW<branch STRING, snapshot_id BIGINT>";

  private BranchProcedures() {}

  /** {@code create_branch}. */
  public record Create(Tables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "branch") @Nullable String branch,
        @ArgumentHint(name = "snapshot_id", isOptional = true) @Nullable Long snapshotId,
        @ArgumentHint(name = "max_ref_age", isOptional = true) @Nullable String maxRefAge,
        @ArgumentHint(name = "min_snapshots_to_keep", isOptional = true)
            @Nullable Integer minSnapshotsToKeep,
        @ArgumentHint(name = "max_snapshot_age", isOptional = true) @Nullable String maxSnapshotAge,
        @ArgumentHint(name = "if_not_exists", isOptional = true) @Nullable Boolean ifNotExists,
        @ArgumentHint(name = "or_replace", isOptional = true) @Nullable Boolean orReplace) {
      NewRef ref = tables.load(table).refs().newBranch(Arguments.required("branch", branch));
      keep(RefArguments.apply(ref, snapshotId, maxRefAge), minSnapshotsToKeep, maxSnapshotAge);
      return new Row[] {Row.of(branch, RefArguments.create(ref, ifNotExists, orReplace))};
    }
  }

  /** {@code replace_branch}. */
  public record Replace(Tables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "branch") @Nullable String branch,
        @ArgumentHint(name = "snapshot_id", isOptional = true) @Nullable Long snapshotId,
        @ArgumentHint(name = "max_ref_age", isOptional = true) @Nullable String maxRefAge,
        @ArgumentHint(name = "min_snapshots_to_keep", isOptional = true)
            @Nullable Integer minSnapshotsToKeep,
        @ArgumentHint(name = "max_snapshot_age", isOptional = true)
            @Nullable String maxSnapshotAge) {
      NewRef ref = tables.load(table).refs().newBranch(Arguments.required("branch", branch));
      keep(RefArguments.apply(ref, snapshotId, maxRefAge), minSnapshotsToKeep, maxSnapshotAge);
      return new Row[] {Row.of(branch, ref.replace().id())};
    }
  }

  /** {@code drop_branch}. */
  public record Drop(Tables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint("ROW<branch STRING, dropped BOOLEAN>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "branch") @Nullable String branch,
        @ArgumentHint(name = "if_exists", isOptional = true) @Nullable Boolean ifExists) {
      Table target = tables.load(table);
      boolean dropped = target.refs().dropBranch(Arguments.required("branch", branch));
      RefArguments.checkDropped(dropped, ifExists, target, "branch '" + branch + "'");
      return new Row[] {Row.of(branch, dropped)};
    }
  }

  private static void keep(NewRef ref, @Nullable Integer count, @Nullable String age) {
    if (count != null) {
      ref.minSnapshotsToKeep(count);
    }
    if (age != null) {
      ref.maxSnapshotAge(Arguments.duration("max_snapshot_age", age));
    }
  }
}
