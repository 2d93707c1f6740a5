package dev.thaw.flink.sql.internal.planner;

import dev.thaw.flink.sql.internal.retraction.SourceColumns;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.transformations.TransformationWithLineage;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.runtime.operators.source.InputConversionOperator;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Finds the declared key of the source that feeds an operator. */
final class SourceKeys {
  private SourceKeys() {}

  /** A compiled plan has only its lineage to tell the key, and a DataStream only its scan. */
  static SourceColumns of(Transformation<?> step, Map<ObjectIdentifier, Schema> scans) {
    RowType type = ((InternalTypeInfo<?>) step.getOutputType()).toRowType();
    for (LineageDataset dataset : datasetsOf(step)) {
      if (dataset.getClass().getSimpleName().startsWith("TableLineageDataset")) {
        return declaredIn(
            ((CatalogBaseTable) Reflection.call(dataset, "table")).getUnresolvedSchema(), type);
      }
    }
    Transformation<?> scan = step;
    while (!Operators.is(Operators.SCAN, scan) && scan.getInputs().size() == 1) {
      scan = scan.getInputs().get(0);
    }
    String description = Objects.toString(scan.getDescription());
    for (var table : scans.entrySet()) {
      // Flink 2.3 describes a DataStream in its own words, and not as a table's scan.
      String name = Pattern.quote(String.join(", ", table.getKey().toList()));
      if (description.matches("(?s).*?\\((table=\\[\\[|stream=)" + name + "[\\],].*")) {
        return declaredIn(table.getValue(), type);
      }
    }
    // A connector may name its operators freely. Then its columns must tell which table it is.
    List<Schema> fitting =
        scans.values().stream()
            .filter(
                table ->
                    table.getColumns().stream()
                        .map(Schema.UnresolvedColumn::getName)
                        .toList()
                        .containsAll(type.getFieldNames()))
            .distinct()
            .toList();
    return fitting.size() == 1
        ? declaredIn(fitting.get(0), type)
        : new SourceColumns(type, List.of(), type.getFieldNames());
  }

  /** Whether the source is a Thaw table, whose updates never change a key. */
  static boolean neverChange(Transformation<?> step) {
    return datasetsOf(step).stream().anyMatch(dataset -> "thaw".equals(dataset.namespace()));
  }

  private static List<? extends LineageDataset> datasetsOf(Transformation<?> step) {
    if (step instanceof TransformationWithLineage<?> source) {
      return source.getLineageVertex() == null ? List.of() : source.getLineageVertex().datasets();
    }
    // A program may have changed the rows before it turned them into a table.
    return step.getInputs().size() == 1
            && !(Operators.operatorOf(step) instanceof InputConversionOperator)
        ? datasetsOf(step.getInputs().get(0))
        : List.of();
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
