package dev.thaw.flink.sql.internal.procedure;

import java.util.Map;
import org.apache.flink.table.procedures.Procedure;

/** Expiry, orphan files and manifests. */
final class CleanupProcedures {
  private CleanupProcedures() {}

  static Map<String, Procedure> of(Tables tables) {
    return Map.of(
        "expire_snapshots", new ExpireSnapshots(tables),
        "remove_orphan_files", new RemoveOrphanFiles(tables),
        "rewrite_manifests", new RewriteManifests(tables));
  }
}
