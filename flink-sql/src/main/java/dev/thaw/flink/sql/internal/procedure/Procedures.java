package dev.thaw.flink.sql.internal.procedure;

import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.procedures.Procedure;

/** The procedures of the database {@code sys}, which Iceberg calls {@code system}. */
public final class Procedures {
  public static final String DATABASE = "sys";

  private Procedures() {}

  public static boolean liveIn(String database) {
    return database.equalsIgnoreCase(DATABASE) || database.equalsIgnoreCase("system");
  }

  /**
   * Returns every procedure by its lower-case name. Create them again for each call, since {@link
   * ProcedureTables} remembers that the call's argument names were checked.
   */
  public static Map<String, Procedure> of(ProcedureTables tables, Catalog catalog) {

    Map<String, Procedure> all = new TreeMap<>();
    all.put("alter_table", new AlterTable(tables));
    all.put("cherrypick_snapshot", new HeadProcedures.CherryPick(tables));
    all.put("convert_equality_deletes", new CompactionProcedures.ConvertEqualityDeletes(tables));
    all.put("create_branch", new RefProcedures.CreateBranch(tables));
    all.put("create_tag", new RefProcedures.CreateTag(tables));
    all.put("drop_branch", new RefProcedures.DropBranch(tables));
    all.put("drop_tag", new RefProcedures.DropTag(tables));
    all.put("erase", new Erase(tables));
    all.put("expire_snapshots", new CleanupProcedures.ExpireSnapshots(tables));
    all.put("fast_forward", new HeadProcedures.FastForward(tables));
    all.put("merge_into", new MergeInto(tables, catalog));
    all.put("publish_changes", new HeadProcedures.Publish(tables));
    all.put("register_table", new CatalogProcedures.Register(tables));
    all.put("remove_orphan_files", new CleanupProcedures.RemoveOrphanFiles(tables));
    all.put("rename_table", new CatalogProcedures.Rename(tables));
    all.put("replace_branch", new RefProcedures.ReplaceBranch(tables));
    all.put("replace_tag", new RefProcedures.ReplaceTag(tables));
    all.put("rewrite_data_files", new CompactionProcedures.RewriteDataFiles(tables));
    all.put("rewrite_manifests", new CleanupProcedures.RewriteManifests(tables));
    all.put("rollback_to_snapshot", new HeadProcedures.RollBackToSnapshot(tables));
    all.put("rollback_to_timestamp", new HeadProcedures.RollBackToTime(tables));
    all.put("set_current_snapshot", new HeadProcedures.SetCurrent(tables));
    all.put("unregister_table", new CatalogProcedures.Unregister(tables));
    return all;
  }
}
