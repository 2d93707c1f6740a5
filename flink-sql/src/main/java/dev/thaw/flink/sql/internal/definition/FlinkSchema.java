package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.common.internal.FlinkTypes;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table's schema as Flink sees it. A computed column or watermark is left out once another engine
 * has dropped a column that it uses, or has taken its name.
 */
public final class FlinkSchema {
  private static final Logger LOG = LoggerFactory.getLogger(FlinkSchema.class);

  private final String table;
  private final Schema schema;
  private final FlinkExtras extras;
  private final Set<String> virtualNames = new HashSet<>();
  private final org.apache.flink.table.api.Schema.Builder builder =
      org.apache.flink.table.api.Schema.newBuilder();

  private FlinkSchema(String table, Schema schema, FlinkExtras extras) {
    this.table = table;
    this.schema = schema;
    this.extras = extras;
  }

  public static org.apache.flink.table.api.Schema of(
      String table, Schema schema, Map<String, String> properties) {
    return new FlinkSchema(table, schema, FlinkExtras.read(table, properties)).build();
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
    List<FlinkExtras.VirtualColumn> virtual = usableVirtualColumns();
    virtual.stream().filter(column -> predecessorOf(column) == 0).forEach(this::add);
    for (Field field : storedColumns()) {
      builder.column(field.name(), DataTypes.of(typeOf(field).copy(!field.required())));
      builder.withComment(
          isSupported(field)
              ? field.doc()
              : "Has type " + field.type() + ", which cannot be used from Flink");
      virtual.stream().filter(column -> predecessorOf(column) == field.id()).forEach(this::add);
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

  private List<FlinkExtras.VirtualColumn> usableVirtualColumns() {
    extras.columns().forEach(column -> virtualNames.add(column.name()));
    schema.struct().names().forEach(virtualNames::remove);
    List<FlinkExtras.VirtualColumn> usable = new ArrayList<>();
    for (FlinkExtras.VirtualColumn column : extras.columns()) {
      if (virtualNames.contains(column.name())
          && (column.expression() == null
              || column.expression().render(schema, virtualNames).isPresent())) {
        usable.add(column);
      } else {
        virtualNames.remove(column.name());
        LOG.warn(
            "Table {}: column '{}' is left out, since a column that it uses was dropped, or a"
                + " stored one has its name.",
            table,
            column.name());
      }
    }
    return usable;
  }

  // Ids rise in the declared order, so this is the nearest column before it that is still there.
  private int predecessorOf(FlinkExtras.VirtualColumn column) {
    return schema.columns().stream()
        .mapToInt(Field::id)
        .filter(id -> id <= column.after())
        .max()
        .orElse(0);
  }

  private void add(FlinkExtras.VirtualColumn column) {
    if (column.expression() != null) {
      builder.columnByExpression(
          column.name(), column.expression().render(schema, virtualNames).orElseThrow());
    } else {
      builder.columnByMetadata(column.name(), column.type(), column.metadataKey(), true);
    }
    builder.withComment(column.comment());
  }

  private void addWatermark() {
    FlinkExtras.Rowtime rowtime = extras.rowtime();
    if (rowtime == null) {
      return;
    }
    Optional<String> column = rowtime.column().render(schema, virtualNames);
    Optional<String> watermark = rowtime.watermark().render(schema, virtualNames);
    if (column.isPresent() && watermark.isPresent()) {
      builder.watermark(StoredExpression.unquoted(column.get()), watermark.get());
    } else {
      LOG.warn(
          "Table {}: the watermark is left out, since a column that it uses was dropped.", table);
    }
  }
}
