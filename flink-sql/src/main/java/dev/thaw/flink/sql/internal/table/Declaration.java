package dev.thaw.flink.sql.internal.table;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.definition.FlinkSchema;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table's columns and key as they are declared in Flink, checked against the Iceberg schema.
 *
 * @param all every column, computed ones too, and the watermark
 * @param columns the stored columns, each of which the table has under that name
 * @param key the declared primary key, or empty
 */
public record Declaration(ResolvedSchema all, RowType columns, List<String> key) {

  public static Declaration checked(ResolvedSchema declared, Schema schema) {
    RowType columns = (RowType) declared.toPhysicalRowDataType().getLogicalType();
    for (RowType.RowField column : columns.getFields()) {
      int position = schema.struct().indexOf(column.getName());
      if (position < 0) {
        throw new InvalidInputException(
            "It has no column '%s'. Declare some of: %s."
                .formatted(column.getName(), String.join(", ", schema.struct().names())));
      }
      checkNestedNames(column.getName(), schema.struct().field(position).type(), column.getType());
    }
    List<String> key = declared.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    if (!key.isEmpty()
        && schema.hasKey()
        && !Set.copyOf(key).equals(Set.copyOf(FlinkSchema.primaryKey(schema)))) {
      throw new InvalidInputException(
          "Its primary key is %s, but %s is declared. Declare the table's own key."
              .formatted(schema.keyIds().stream().map(schema::nameOf).toList(), key));
    }
    return new Declaration(declared, columns, key);
  }

  // Inside a column, values pass by position: fields in another order would swap them.
  private static void checkNestedNames(String column, Type stored, LogicalType declared) {
    if (stored instanceof StructType struct
        && declared instanceof RowType row
        && !row.getFieldNames().equals(struct.names())) {
      throw new InvalidInputException(
          "Column '%s' has the fields %s, but %s are declared. Declare them all, in that order."
              .formatted(column, struct.names(), row.getFieldNames()));
    }
    for (int i = 0; i < Math.min(stored.fields().size(), declared.getChildren().size()); i++) {
      Field child = stored.fields().get(i);
      checkNestedNames(column + "." + child.name(), child.type(), declared.getChildren().get(i));
    }
  }
}
