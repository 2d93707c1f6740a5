package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.table.OrphanSearch;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.remove_orphan_files}. The first five arguments are Iceberg's, in its order. */
public record RemoveOrphanFiles(ProcedureTables tables) implements CheckedProcedure {
  @ProcedureHint(output = @DataTypeHint("ROW<orphan_file_location STRING>"))
  public Row[] call(
      ProcedureContext context,
      @ArgumentHint(name = "table") @Nullable String table,
      @ArgumentHint(name = "older_than", type = @DataTypeHint("TIMESTAMP(3)"), isOptional = true)
          @Nullable LocalDateTime olderThan,
      @ArgumentHint(name = "location", isOptional = true) @Nullable String location,
      @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
      @ArgumentHint(name = "max_concurrent_deletes", isOptional = true)
          @Nullable Integer maxConcurrentDeletes,
      @ArgumentHint(
              name = "pending_older_than",
              type = @DataTypeHint("TIMESTAMP(3)"),
              isOptional = true)
          @Nullable LocalDateTime pendingOlderThan) {
    OrphanSearch search = tables.load(table).cleanup().newOrphanSearch();
    if (olderThan != null) {
      search.olderThan(Arguments.instant(context, olderThan));
    }
    if (pendingOlderThan != null) {
      search.pendingOlderThan(Arguments.instant(context, pendingOlderThan));
    }
    if (location != null) {
      search.location(location);
    }
    List<String> orphans = Boolean.TRUE.equals(dryRun) ? search.find() : search.remove();
    return orphans.stream().map(orphan -> Row.of(orphan)).toArray(Row[]::new);
  }
}
