package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.table.NewRef;
import dev.thaw.table.Table;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that create, move and drop tags. */
public final class TagProcedures {
  private static final String RESULT = "ROW<tag STRING, snapshot_id BIGINT>";

  private TagProcedures() {}

  /** {@code create_tag}. */
  public record Create(Tables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "tag") @Nullable String tag,
        @ArgumentHint(name = "snapshot_id", isOptional = true) @Nullable Long snapshotId,
        @ArgumentHint(name = "max_ref_age", isOptional = true) @Nullable String maxRefAge,
        @ArgumentHint(name = "if_not_exists", isOptional = true) @Nullable Boolean ifNotExists,
        @ArgumentHint(name = "or_replace", isOptional = true) @Nullable Boolean orReplace) {
      NewRef ref = tables.load(table).refs().newTag(Arguments.required("tag", tag));
      RefArguments.apply(ref, snapshotId, maxRefAge);
      return new Row[] {Row.of(tag, RefArguments.create(ref, ifNotExists, orReplace))};
    }
  }

  /** {@code replace_tag}. */
  public record Replace(Tables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "tag") @Nullable String tag,
        @ArgumentHint(name = "snapshot_id", isOptional = true) @Nullable Long snapshotId,
        @ArgumentHint(name = "max_ref_age", isOptional = true) @Nullable String maxRefAge) {
      NewRef ref = tables.load(table).refs().newTag(Arguments.required("tag", tag));
      RefArguments.apply(ref, snapshotId, maxRefAge);
      return new Row[] {Row.of(tag, ref.replace().id())};
    }
  }

  /** {@code drop_tag}. */
  public record Drop(Tables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint("ROW<tag STRING, dropped BOOLEAN>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "tag") @Nullable String tag,
        @ArgumentHint(name = "if_exists", isOptional = true) @Nullable Boolean ifExists) {
      Table target = tables.load(table);
      boolean dropped = target.refs().dropTag(Arguments.required("tag", tag));
      RefArguments.checkDropped(dropped, ifExists, target, "tag '" + tag + "'");
      return new Row[] {Row.of(tag, dropped)};
    }
  }
}
