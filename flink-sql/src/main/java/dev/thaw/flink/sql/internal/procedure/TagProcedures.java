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
    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "tag", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "snapshot_id", type = @DataTypeHint("BIGINT"), isOptional = true),
          @ArgumentHint(name = "max_ref_age", type = @DataTypeHint("STRING"), isOptional = true),
          @ArgumentHint(name = "if_not_exists", type = @DataTypeHint("BOOLEAN"), isOptional = true),
          @ArgumentHint(name = "or_replace", type = @DataTypeHint("BOOLEAN"), isOptional = true)
        },
        output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @Nullable String table,
        @Nullable String tag,
        @Nullable Long snapshotId,
        @Nullable String maxRefAge,
        @Nullable Boolean ifNotExists,
        @Nullable Boolean orReplace) {
      NewRef ref = tables.load(table).refs().newTag(Arguments.required("tag", tag));
      RefArguments.apply(ref, snapshotId, maxRefAge);
      return new Row[] {Row.of(tag, RefArguments.create(ref, ifNotExists, orReplace))};
    }
  }

  /** {@code replace_tag}. */
  public record Replace(Tables tables) implements CheckedProcedure {
    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "tag", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "snapshot_id", type = @DataTypeHint("BIGINT"), isOptional = true),
          @ArgumentHint(name = "max_ref_age", type = @DataTypeHint("STRING"), isOptional = true)
        },
        output = @DataTypeHint(RESULT))
    public Row[] call(
        ProcedureContext context,
        @Nullable String table,
        @Nullable String tag,
        @Nullable Long snapshotId,
        @Nullable String maxRefAge) {
      NewRef ref = tables.load(table).refs().newTag(Arguments.required("tag", tag));
      RefArguments.apply(ref, snapshotId, maxRefAge);
      return new Row[] {Row.of(tag, ref.replace().id())};
    }
  }

  /** {@code drop_tag}. */
  public record Drop(Tables tables) implements CheckedProcedure {
    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "tag", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "if_exists", type = @DataTypeHint("BOOLEAN"), isOptional = true)
        },
        output = @DataTypeHint("ROW<tag STRING, dropped BOOLEAN>"))
    public Row[] call(
        ProcedureContext context,
        @Nullable String table,
        @Nullable String tag,
        @Nullable Boolean ifExists) {
      Table target = tables.load(table);
      boolean dropped = target.refs().dropTag(Arguments.required("tag", tag));
      RefArguments.checkDropped(dropped, ifExists, target, "tag '" + tag + "'");
      return new Row[] {Row.of(tag, dropped)};
    }
  }
}
