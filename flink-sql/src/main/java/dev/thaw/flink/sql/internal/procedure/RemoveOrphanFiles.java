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
public record RemoveOrphanFiles(Tables tables) implements CheckedProcedure {
  @ProcedureHint(
      arguments = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "older_than", type = @DataTypeHint("TIMESTAMP(3)"), isOptional = true),
        @ArgumentHint(name = "location", type = @DataTypeHint("STRING"), isOptional = true),
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true),
        @ArgumentHint(
            name = "max_concurrent_deletes",
            type = @DataTypeHint("INT"),
            isOptional = true),
        @ArgumentHint(
            name = "pending_older_than",
            type = @DataTypeHint("TIMESTAMP(3)"),
            isOptional = true)
      },
      output = @DataTypeHint("ROW<orphan_file_location STRING>"))
  public Row[] call(
      ProcedureContext context,
      @Nullable String table,
      @Nullable LocalDateTime olderThan,
      @Nullable String location,
      @Nullable Boolean dryRun,
      @Nullable Integer maxConcurrentDeletes,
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
