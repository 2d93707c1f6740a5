package dev.thaw.flink.sql.internal.procedure;

import java.util.Map;
import org.apache.flink.table.procedures.Procedure;

final class CompactionProcedures {
  private CompactionProcedures() {}

  static Map<String, Procedure> of(Tables tables) {
    return Map.of();
  }
}
