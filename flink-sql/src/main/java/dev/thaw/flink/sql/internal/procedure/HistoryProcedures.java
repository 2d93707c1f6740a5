package dev.thaw.flink.sql.internal.procedure;

import java.util.Map;
import org.apache.flink.table.procedures.Procedure;

/** Tags, branches, rollback and publishing. */
final class HistoryProcedures {
  private HistoryProcedures() {}

  static Map<String, Procedure> of(Tables tables) {
    return Map.ofEntries(
        Map.entry("create_tag", new TagProcedures.Create(tables)),
        Map.entry("replace_tag", new TagProcedures.Replace(tables)),
        Map.entry("drop_tag", new TagProcedures.Drop(tables)),
        Map.entry("create_branch", new BranchProcedures.Create(tables)),
        Map.entry("replace_branch", new BranchProcedures.Replace(tables)),
        Map.entry("drop_branch", new BranchProcedures.Drop(tables)),
        Map.entry("rollback_to_snapshot", new RollbackProcedures.ToSnapshot(tables)),
        Map.entry("rollback_to_timestamp", new RollbackProcedures.ToTimestamp(tables)),
        Map.entry("set_current_snapshot", new RollbackProcedures.SetCurrent(tables)),
        Map.entry("fast_forward", new PublishProcedures.FastForward(tables)),
        Map.entry("cherrypick_snapshot", new PublishProcedures.CherryPick(tables)),
        Map.entry("publish_changes", new PublishProcedures.Publish(tables)));
  }
}
