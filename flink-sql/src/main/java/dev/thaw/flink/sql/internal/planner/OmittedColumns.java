package dev.thaw.flink.sql.internal.planner;

import dev.thaw.internal.base.option.TableProperty;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Schema.UnresolvedColumn;
import org.apache.flink.table.api.Schema.UnresolvedPhysicalColumn;
import org.apache.flink.table.catalog.CatalogTable;

/**
 * Lets an INSERT leave out the NOT NULL columns of a table that merges columns. Flink refuses that
 * before it asks the sink, so while it converts an INSERT, those columns are shown as nullable. The
 * sink checks the merged row.
 */
public final class OmittedColumns {
  private static final Set<String> ENGINES = Set.of("partial-update", "aggregation");

  private OmittedColumns() {}

  public static CatalogTable allowIfMerged(CatalogTable table) {
    String engine = table.getOptions().getOrDefault(TableProperty.MERGE_ENGINE.key(), "");
    Schema schema = table.getUnresolvedSchema();
    if (!ENGINES.contains(engine.strip().toLowerCase(Locale.ROOT))
        || schema.getPrimaryKey().isEmpty()
        || !isForTarget(CallStack.current())) {
      return table;
    }
    List<String> key = schema.getPrimaryKey().get().getColumnNames();
    Schema.Builder relaxed = Schema.newBuilder().primaryKey(key);
    for (UnresolvedColumn column : schema.getColumns()) {
      if (column instanceof UnresolvedPhysicalColumn stored && !key.contains(column.getName())) {
        relaxed.column(column.getName(), stored.getDataType().nullable());
      } else {
        relaxed.fromColumns(List.of(column));
      }
    }
    schema
        .getWatermarkSpecs()
        .forEach(spec -> relaxed.watermark(spec.getColumnName(), spec.getWatermarkExpression()));
    return CatalogTable.newBuilder()
        .schema(relaxed.build())
        .comment(table.getComment())
        .partitionKeys(table.getPartitionKeys())
        .options(table.getOptions())
        .build();
  }

  /** Whether Flink asks for the INSERT's target. Its query may read the same table, as declared. */
  private static boolean isForTarget(CallStack callers) {
    for (CallStack.Method caller : callers.frames()) {
      if (caller.type().startsWith(Planner.PACKAGE + "calcite.PreValidateReWriter")) {
        return true;
      } else if (caller.type().equals(ParsedStatements.CONVERSION)) {
        return caller.name().equals("convertSqlInsert");
      } else if (caller.type().matches(".*\\.(SqlValidatorImpl|SqlToRelConverter)")) {
        return false;
      }
    }
    return false;
  }
}
