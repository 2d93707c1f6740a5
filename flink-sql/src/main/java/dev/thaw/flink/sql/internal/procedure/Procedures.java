package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.catalog.Catalog;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.procedures.Procedure;

/** The procedures of the database {@code sys}. */
public final class Procedures {
  public static final String DATABASE = "sys";

  private Procedures() {}

  /** By name. */
  public static Map<String, Procedure> of(Catalog catalog) {
    Tables tables = new Tables(catalog);
    Map<String, Procedure> all = new TreeMap<>();
    all.putAll(HistoryProcedures.of(tables));
    all.putAll(CleanupProcedures.of(tables));
    all.putAll(CompactionProcedures.of(tables));
    all.putAll(CatalogProcedures.of(tables));
    return all;
  }
}
