package dev.thaw.flink.sql.internal.procedure;

import java.util.Map;
import org.apache.flink.table.procedures.Procedure;

final class CompactionProcedures {
  private CompactionProcedures() {}

  static Map<String, Procedure> of(Tables tables) {
    return Map.of(
        "rewrite_data_files",
        new RewriteDataFiles(tables),
        "convert_equality_deletes",
        new ConvertEqualityDeletes(tables));
  }
}
