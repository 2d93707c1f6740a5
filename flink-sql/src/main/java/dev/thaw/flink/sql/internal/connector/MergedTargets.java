package dev.thaw.flink.sql.internal.connector;

import dev.thaw.error.ThawException;
import dev.thaw.flink.sql.internal.definition.TableDefinition;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.jspecify.annotations.Nullable;

/** Tells how the target of an INSERT merges changes, before the statement is planned. */
public final class MergedTargets {
  private MergedTargets() {}

  /**
   * Null if a key's last change wins, if the table is not Thaw's, or if the sink will refuse it.
   */
  public static @Nullable MergeRules rulesOf(SinkModifyOperation insert) {
    ContextResolvedTable target = insert.getContextResolvedTable();
    try {
      MergeRules rules =
          target.getResolvedTable() instanceof ResolvedCatalogTable table
              ? rulesOf(target, table)
              : null;
      int[][] given = insert.getTargetColumns();
      List<String> names = target.getResolvedSchema().getColumnNames();
      return rules == null || given == null || !insert.getStaticPartitions().isEmpty()
          ? rules
          : rules.writing(Arrays.stream(given).map(path -> names.get(path[0])).toList());
    } catch (ThawException e) {
      return null;
    }
  }

  private static @Nullable MergeRules rulesOf(
      ContextResolvedTable target, ResolvedCatalogTable table) {
    String connector = table.getOptions().get(ConnectorOptions.CONNECTOR);
    if ("thaw".equals(connector)) {
      // A declaration need not repeat the table's properties.
      Target found =
          ConnectorTables.find(
              new FactoryUtil.DefaultDynamicTableContext(
                  target.getIdentifier(),
                  table,
                  Map.of(),
                  new Configuration(),
                  MergedTargets.class.getClassLoader(),
                  target.isTemporary()),
              true);
      return found.mergeRules();
    }
    Map<String, String> properties = TableOptions.mergeProperties(table.getOptions());
    return connector != null || properties.isEmpty()
        ? null
        : MergeRules.of(
            TableDefinition.schema(table.getResolvedSchema(), 3), new TableProperties(properties));
  }
}
