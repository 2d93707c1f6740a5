package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.flink.sql.internal.planner.ParsedStatements;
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

  /** By name, in lower case. Make them anew for each call, since they remember its check. */
  public static Map<String, Procedure> of(Tables tables, Catalog catalog) {
    ParsedStatements.watch();
    Map<String, Procedure> all = new TreeMap<>();
    all.putAll(HistoryProcedures.of(tables));
    all.putAll(CleanupProcedures.of(tables));
    all.putAll(CompactionProcedures.of(tables));
    all.putAll(CatalogProcedures.of(tables));
    all.put("alter_table", new AlterTable(tables));
    all.put(MergeInto.NAME, new MergeInto(tables, catalog));
    return all;
  }
}
