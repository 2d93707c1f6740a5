package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.table.NewRef;
import dev.thaw.table.Table;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that create, move and drop branches and tags. */
public final class RefProcedures {
  private static final String BRANCH = "ROW<branch STRING, snapshot_id BIGINT>";
  private static final String TAG = "ROW<tag STRING, snapshot_id BIGINT>";

  private RefProcedures() {}

  /** {@code create_branch}. */
  public record CreateBranch(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(BRANCH))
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
      keep(apply(ref, snapshotId, maxRefAge), minSnapshotsToKeep, maxSnapshotAge);
      return new Row[] {Row.of(branch, create(ref, ifNotExists, orReplace))};
    }
  }

  /** {@code replace_branch}. */
  public record ReplaceBranch(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(BRANCH))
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
      keep(apply(ref, snapshotId, maxRefAge), minSnapshotsToKeep, maxSnapshotAge);
      return new Row[] {Row.of(branch, ref.replace().id())};
    }
  }

  /** {@code drop_branch}. */
  public record DropBranch(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint("ROW<branch STRING, dropped BOOLEAN>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "branch") @Nullable String branch,
        @ArgumentHint(name = "if_exists", isOptional = true) @Nullable Boolean ifExists) {
      Table target = tables.load(table);
      boolean dropped = target.refs().dropBranch(Arguments.required("branch", branch));
      checkDropped(dropped, ifExists, target, "branch '" + branch + "'");
      return new Row[] {Row.of(branch, dropped)};
    }
  }

  /** {@code create_tag}. */
  public record CreateTag(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(TAG))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "tag") @Nullable String tag,
        @ArgumentHint(name = "snapshot_id", isOptional = true) @Nullable Long snapshotId,
        @ArgumentHint(name = "max_ref_age", isOptional = true) @Nullable String maxRefAge,
        @ArgumentHint(name = "if_not_exists", isOptional = true) @Nullable Boolean ifNotExists,
        @ArgumentHint(name = "or_replace", isOptional = true) @Nullable Boolean orReplace) {
      NewRef ref = tables.load(table).refs().newTag(Arguments.required("tag", tag));
      apply(ref, snapshotId, maxRefAge);
      return new Row[] {Row.of(tag, create(ref, ifNotExists, orReplace))};
    }
  }

  /** {@code replace_tag}. */
  public record ReplaceTag(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(TAG))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "tag") @Nullable String tag,
        @ArgumentHint(name = "snapshot_id", isOptional = true) @Nullable Long snapshotId,
        @ArgumentHint(name = "max_ref_age", isOptional = true) @Nullable String maxRefAge) {
      NewRef ref = tables.load(table).refs().newTag(Arguments.required("tag", tag));
      apply(ref, snapshotId, maxRefAge);
      return new Row[] {Row.of(tag, ref.replace().id())};
    }
  }

  /** {@code drop_tag}. */
  public record DropTag(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint("ROW<tag STRING, dropped BOOLEAN>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "tag") @Nullable String tag,
        @ArgumentHint(name = "if_exists", isOptional = true) @Nullable Boolean ifExists) {
      Table target = tables.load(table);
      boolean dropped = target.refs().dropTag(Arguments.required("tag", tag));
      checkDropped(dropped, ifExists, target, "tag '" + tag + "'");
      return new Row[] {Row.of(tag, dropped)};
    }
  }

  private static NewRef apply(NewRef ref, @Nullable Long snapshotId, @Nullable String maxRefAge) {
    if (snapshotId != null) {
      ref.at(snapshotId);
    }
    return maxRefAge == null ? ref : ref.maxRefAge(Arguments.duration("max_ref_age", maxRefAge));
  }

  /** Returns the ref's snapshot id. */
  private static long create(
      NewRef ref, @Nullable Boolean ifNotExists, @Nullable Boolean orReplace) {
    boolean keep = Boolean.TRUE.equals(ifNotExists);
    boolean replace = Boolean.TRUE.equals(orReplace);
    if (keep && replace) {
      throw new InvalidInputException(
          "'if_not_exists' and 'or_replace' contradict each other. Give one of them.");
    }
    return (keep ? ref.createIfMissing() : replace ? ref.createOrReplace() : ref.create()).id();
  }

  private static void checkDropped(
      boolean dropped, @Nullable Boolean ifExists, Table table, String what) {
    if (!dropped && !Boolean.TRUE.equals(ifExists)) {
      throw new NotFoundException(
              "There is no " + what + ". The table's $refs table lists its tags and branches.")
          .inTable(table.name());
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
