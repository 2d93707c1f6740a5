package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;

/** A table's schema as Flink sees it. */
public final class FlinkSchema {

  private final Schema schema;
  private final FlinkExtras extras;
  private final Set<String> virtualNames = new HashSet<>();
  private final org.apache.flink.table.api.Schema.Builder builder =
      org.apache.flink.table.api.Schema.newBuilder();

  private FlinkSchema(Schema schema, FlinkExtras extras) {
    this.schema = schema;
    this.extras = extras;
  }

  public static org.apache.flink.table.api.Schema of(
      String table, Schema schema, Map<String, String> properties) {
    return new FlinkSchema(schema, FlinkExtras.usableIn(table, schema, properties)).build();
  }

  /** Whether Flink has a type for the column. */
  public static boolean isSupported(Field column) {
    try {
      FlinkTypes.toFlink(column.type());
      return true;
    } catch (UnsupportedFeatureException e) {
      return false;
    }
  }

  /** The key's columns. Empty also for a key inside a struct, which Flink cannot declare. */
  public static List<String> primaryKey(Schema schema) {
    List<String> key =
        schema.columns().stream()
            .filter(column -> schema.keyIds().contains(column.id()))
            .map(Field::name)
            .toList();
    return key.size() == schema.keyIds().size() ? key : List.of();
  }

  private org.apache.flink.table.api.Schema build() {
    List<FlinkExtras.VirtualColumn> virtual = extras.columns();
    virtual.forEach(column -> virtualNames.add(column.name()));
    virtual.stream().filter(column -> column.after() == 0).forEach(this::add);
    for (Field field : storedColumns()) {
      builder.column(field.name(), DataTypes.of(typeOf(field).copy(!field.required())));
      builder.withComment(
          isSupported(field)
              ? field.doc()
              : "Has type " + field.type() + ", which cannot be used from Flink");
      virtual.stream().filter(column -> column.after() == field.id()).forEach(this::add);
    }
    addWatermark();
    List<String> key = primaryKey(schema);
    if (!key.isEmpty()) {
      builder.primaryKey(key);
    }
    return builder.build();
  }

  // The planner reads the first column for a query that needs none, so that one must be readable.
  private List<Field> storedColumns() {
    List<Field> columns = new ArrayList<>(schema.columns());
    schema.columns().stream()
        .filter(FlinkSchema::isSupported)
        .findFirst()
        .ifPresent(
            first -> {
              columns.remove(first);
              columns.add(0, first);
            });
    return columns;
  }

  private LogicalType typeOf(Field field) {
    LogicalType type = FlinkTypes.toFlink(isSupported(field) ? field.type() : Types.BINARY);
    Integer precision = extras.precisions().get(field.id());
    if (precision != null && type instanceof TimestampType) {
      return new TimestampType(precision);
    }
    return precision != null && type instanceof LocalZonedTimestampType
        ? new LocalZonedTimestampType(precision)
        : type;
  }

  private void add(FlinkExtras.VirtualColumn column) {
    if (column.expression() != null) {
      builder.columnByExpression(column.name(), render(column.expression()));
    } else {
      builder.columnByMetadata(column.name(), column.type(), column.metadataKey(), true);
    }
    builder.withComment(column.comment());
  }

  private void addWatermark() {
    FlinkExtras.Rowtime rowtime = extras.rowtime();
    if (rowtime != null) {
      builder.watermark(
          StoredExpression.unquoted(render(rowtime.column())), render(rowtime.watermark()));
    }
  }

  private String render(StoredExpression expression) {
    return expression.render(schema, virtualNames).orElseThrow();
  }
}
