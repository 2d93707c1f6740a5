package dev.thaw.flink.sql.internal.planner;

import dev.thaw.flink.sql.internal.retraction.SourceColumns;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.transformations.TransformationWithLineage;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Finds the declared key of the source that feeds an operator, in the planner's lineage. */
final class SourceKeys {
  private SourceKeys() {}

  /**
   * @param otherwise the key to take for a source that has no lineage, such as a DataStream
   */
  static SourceColumns of(Transformation<?> step, List<String> otherwise) {
    RowType type = ((InternalTypeInfo<?>) step.getOutputType()).toRowType();
    for (LineageDataset dataset : datasetsOf(step)) {
      if (dataset.getClass().getSimpleName().startsWith("TableLineageDataset")) {
        return declaredIn(
            ((CatalogBaseTable) Members.call(dataset, "table")).getUnresolvedSchema(), type);
      }
    }
    List<String> names = type.getFieldNames();
    return new SourceColumns(type, names.containsAll(otherwise) ? otherwise : List.of(), names);
  }

  /** Whether the source is a Thaw table, whose updates never change a key. */
  static boolean neverChange(Transformation<?> step) {
    return datasetsOf(step).stream().anyMatch(dataset -> "thaw".equals(dataset.namespace()));
  }

  private static List<? extends LineageDataset> datasetsOf(Transformation<?> step) {
    if (step instanceof TransformationWithLineage<?> source) {
      return source.getLineageVertex() == null ? List.of() : source.getLineageVertex().datasets();
    }
    return step.getInputs().size() == 1 ? datasetsOf(step.getInputs().get(0)) : List.of();
  }

  private static SourceColumns declaredIn(Schema declared, RowType type) {
    return new SourceColumns(
        type,
        declared
            .getPrimaryKey()
            .map(Schema.UnresolvedPrimaryKey::getColumnNames)
            .filter(type.getFieldNames()::containsAll)
            .orElse(List.of()),
        declared.getColumns().stream()
            .filter(Schema.UnresolvedPhysicalColumn.class::isInstance)
            .map(Schema.UnresolvedColumn::getName)
            .toList());
  }
}
