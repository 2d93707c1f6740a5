package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.table.Cleanup;
import dev.thaw.table.OrphanSearch;
import dev.thaw.table.SnapshotExpiry;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that remove old snapshots and files, and merge manifests. */
public final class CleanupProcedures {
  private CleanupProcedures() {}

  /**
   * {@code expire_snapshots}. The arguments are Iceberg's, in its order, and then {@code dry_run}.
   * Those that only tune a Spark job have no effect.
   */
  public record ExpireSnapshots(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(
        output =
            @DataTypeHint(
                "ROW<deleted_data_files_count BIGINT, deleted_position_delete_files_count BIGINT,"
                    + " deleted_equality_delete_files_count BIGINT, deleted_manifest_files_count"
                    + " BIGINT, deleted_manifest_lists_count BIGINT, deleted_statistics_files_count"
                    + " BIGINT>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "older_than", type = @DataTypeHint("TIMESTAMP(3)"), isOptional = true)
            @Nullable LocalDateTime olderThan,
        @ArgumentHint(name = "retain_last", isOptional = true) @Nullable Integer retainLast,
        @ArgumentHint(name = "max_concurrent_deletes", isOptional = true)
            @Nullable Integer maxConcurrentDeletes,
        @ArgumentHint(name = "stream_results", isOptional = true) @Nullable Boolean streamResults,
        @ArgumentHint(name = "snapshot_ids", isOptional = true) @Nullable String snapshotIds,
        @ArgumentHint(name = "clean_expired_metadata", isOptional = true)
            @Nullable Boolean cleanExpiredMetadata,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun) {
      SnapshotExpiry expiry = tables.load(table).cleanup().newExpiry();
      if (olderThan != null) {
        expiry.olderThan(Arguments.instant(context, olderThan));
      }
      if (retainLast != null) {
        expiry.retainLast(retainLast);
      }
      if (snapshotIds != null) {
        parseIds(snapshotIds).forEach(expiry::snapshot);
      }
      expiry.cleanExpiredMetadata(Boolean.TRUE.equals(cleanExpiredMetadata));
      Cleanup.Expired expired = Boolean.TRUE.equals(dryRun) ? expiry.dryRun() : expiry.commit();
      return new Row[] {
        Row.of(
            expired.dataFiles(),
            expired.positionDeleteFiles(),
            expired.equalityDeleteFiles(),
            expired.manifests(),
            expired.manifestLists(),
            expired.statisticsFiles())
      };
    }

    /** Flink passes no arrays to a procedure. */
    private static List<Long> parseIds(String text) {
      try {
        return Arrays.stream(text.split(",", -1)).map(id -> Long.valueOf(id.strip())).toList();
      } catch (NumberFormatException e) {
        throw new InvalidInputException(
            "The argument 'snapshot_ids' is '" + text + "'. Give ids with commas between them.", e);
      }
    }
  }

  /** {@code remove_orphan_files}. The first five arguments are Iceberg's, in its order. */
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

  /** {@code rewrite_manifests}. {@code use_caching} only tunes Spark, and has no effect. */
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
}
