package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.table.Cleanup;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.rewrite_manifests}. {@code use_caching} only tunes Spark, and has no effect. */
public record RewriteManifests(ProcedureTables tables) implements CheckedProcedure {
  @ProcedureHint(
      output = @DataTypeHint("ROW<rewritten_manifests_count INT, added_manifests_count INT>"))
  public Row[] call(
      ProcedureContext context,
      @ArgumentHint(name = "table") @Nullable String table,
      @ArgumentHint(name = "use_caching", isOptional = true) @Nullable Boolean useCaching,
      @ArgumentHint(name = "spec_id", isOptional = true) @Nullable Integer specId) {
    Cleanup cleanup = tables.load(table).cleanup();
    Cleanup.RewrittenManifests result =
        specId == null ? cleanup.rewriteManifests() : cleanup.rewriteManifests(specId);
    return new Row[] {Row.of(result.rewritten(), result.added())};
  }
}
