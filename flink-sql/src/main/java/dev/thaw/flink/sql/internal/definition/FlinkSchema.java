package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.sql.internal.definition.FlinkExtras.VirtualColumn;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/** A table's schema as Flink sees it. */
public final class FlinkSchema {

  private FlinkSchema() {}

  public static org.apache.flink.table.api.Schema of(
      String table, Schema schema, Map<String, String> properties) {
    FlinkExtras extras = FlinkExtras.usableIn(table, schema, properties);
    Map<String, VirtualColumn> virtual = new HashMap<>();
    extras.columns().forEach(column -> virtual.put(column.name(), column));
    Function<StoredExpression, String> sql =
        stored -> stored.render(schema, virtual.keySet()).orElseThrow();
    var builder = org.apache.flink.table.api.Schema.newBuilder();
    for (String name : extras.order(storedColumns(schema))) {
      VirtualColumn column = virtual.get(name);
      if (column == null) {
        Field field = schema.struct().field(schema.struct().indexOf(name));
        LogicalType type = typeOf(field, extras.precisions().get(field.id()));
        builder.column(name, DataTypes.of(type.copy(!field.required())));
        builder.withComment(
            isSupported(field)
                ? field.doc()
                : "Has type " + field.type() + ", which cannot be used from Flink");
      } else if (column.expression() != null) {
        builder
            .columnByExpression(name, sql.apply(column.expression()))
            .withComment(column.comment());
      } else {
        builder
            .columnByMetadata(name, column.type(), column.metadataKey(), true)
            .withComment(column.comment());
      }
    }
    FlinkExtras.Rowtime rowtime = extras.rowtime();
    if (rowtime != null) {
      builder.watermark(
          Tokens.unquote(sql.apply(rowtime.column())), sql.apply(rowtime.watermark()));
    }
    List<String> key = primaryKey(schema);
    return (key.isEmpty() ? builder : builder.primaryKey(key)).build();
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

  // The planner reads the first column for a query that needs none, so that one must be readable.
  private static List<Field> storedColumns(Schema schema) {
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

  private static LogicalType typeOf(Field field, @Nullable Integer precision) {
    LogicalType type = FlinkTypes.toFlink(isSupported(field) ? field.type() : Types.BINARY);

    if (precision != null && type instanceof TimestampType) {
      return new TimestampType(precision);
    }
    return precision != null && type instanceof LocalZonedTimestampType
        ? new LocalZonedTimestampType(precision)
        : type;
  }
}
