package dev.thaw.flink.sql.internal.definition;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The computed columns, metadata columns and watermark of a table. Iceberg's schema has no place
 * for them, so one table property keeps them.
 *
 * @param precisions of timestamp columns by field id, in a table with a watermark
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record FlinkExtras(
    List<VirtualColumn> columns, @Nullable Rowtime rowtime, Map<Integer, Integer> precisions) {
  static final String PROPERTY = "thaw.flink.schema";

  static final FlinkExtras NONE = new FlinkExtras(List.of(), null, Map.of());
  private static final Logger LOG = LoggerFactory.getLogger(FlinkExtras.class);
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /**
   * A computed column, which has an expression, or a metadata column, which has a type.
   *
   * @param after the id of the stored column before it, or 0
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record VirtualColumn(
      String name,
      int after,
      @Nullable StoredExpression expression,
      @Nullable String type,
      @Nullable String metadataKey,
      @Nullable String comment) {
    VirtualColumn {
      requireNonNull(name);
      requireNonNull(expression == null ? type : expression);
    }

    static VirtualColumn of(Column column, int after, Schema schema, Set<String> virtual) {
      String comment = column.getComment().orElse(null);
      if (column instanceof Column.ComputedColumn computed) {
        StoredExpression expression =
            StoredExpression.parse(
                computed.getExpression().asSerializableString(), schema, virtual);
        return new VirtualColumn(column.getName(), after, expression, null, null, comment);
      }
      Column.MetadataColumn metadata = (Column.MetadataColumn) column;
      MetadataKeys.check(metadata);
      String type = column.getDataType().getLogicalType().asSerializableString();
      return new VirtualColumn(
          column.getName(), after, null, type, metadata.getMetadataKey().orElse(null), comment);
    }

    VirtualColumn with(
        String newName,
        int newAfter,
        @Nullable StoredExpression newExpression,
        @Nullable String newComment) {
      // A metadata column without a key uses its name as the key, so a rename must keep that.
      String key =
          expression == null && metadataKey == null && !newName.equals(name) ? name : metadataKey;
      return new VirtualColumn(newName, newAfter, newExpression, type, key, newComment);
    }
  }

  /** The time column, as an expression of one name, and its watermark. */
  record Rowtime(StoredExpression column, StoredExpression watermark) {
    Rowtime {
      requireNonNull(column);
      requireNonNull(watermark);
    }

    static Rowtime of(WatermarkSpec spec, Schema schema, Set<String> virtual) {
      return new Rowtime(
          StoredExpression.parse(Tokens.quotedName(spec.getRowtimeAttribute()), schema, virtual),
          StoredExpression.parse(
              spec.getWatermarkExpression().asSerializableString(), schema, virtual));
    }
  }

  FlinkExtras {
    columns = List.copyOf(columns);
    precisions = Map.copyOf(precisions);
  }

  /** The names of all columns, stored or not, in their declared order. */
  List<String> order(List<Field> stored) {
    List<String> names = new ArrayList<>();
    IntConsumer addColumnsAfter =
        id ->
            columns.stream()
                .filter(column -> column.after() == id)
                .forEach(column -> names.add(column.name()));
    addColumnsAfter.accept(0);
    for (Field field : stored) {
      names.add(field.name());
      addColumnsAfter.accept(field.id());
    }
    return names;
  }

  /** A damaged property gives no extras, so that the table stays usable. */
  private static FlinkExtras read(String table, Map<String, String> properties) {
    String json = properties.get(PROPERTY);
    try {
      return json == null
          ? NONE
          : Objects.requireNonNullElse(JSON.readValue(json, FlinkExtras.class), NONE);
    } catch (JsonProcessingException e) {
      LOG.warn(
          "Table {}: property '{}' is damaged, so computed columns and the watermark are left out.",
          table,
          PROPERTY,
          e);
      return NONE;
    }
  }

  /** Empty if the table needs no property. */
  Optional<String> toJson() {
    return equals(NONE) ? Optional.empty() : Optional.of(JSON.valueToTree(this).toString());
  }

  /**
   * Reads the extras that fit a schema. A computed column or watermark is left out once another
   * engine has dropped a column that it uses, or has taken its name.
   */
  static FlinkExtras usableIn(String table, Schema schema, Map<String, String> properties) {
    FlinkExtras extras = read(table, properties);
    Set<String> names = new HashSet<>();
    extras.columns().forEach(column -> names.add(column.name()));
    schema.struct().names().forEach(names::remove);
    List<VirtualColumn> usable = new ArrayList<>();
    for (VirtualColumn column : extras.columns()) {
      if (names.contains(column.name())
          && (column.expression() == null
              || column.expression().render(schema, names).isPresent())) {
        usable.add(
            column.with(
                column.name(),
                predecessorOf(column, schema),
                column.expression(),
                column.comment()));
      } else {
        names.remove(column.name());
        LOG.warn(
            "Table {}: column '{}' is left out, since a column that it uses was dropped, or a"
                + " stored one has its name.",
            table,
            column.name());
      }
    }
    Rowtime rowtime = extras.rowtime();
    if (rowtime != null
        && (rowtime.column().render(schema, names).isEmpty()
            || rowtime.watermark().render(schema, names).isEmpty())) {
      LOG.warn(
          "Table {}: the watermark is left out, since a column that it uses was dropped.", table);
      rowtime = null;
    }
    return new FlinkExtras(usable, rowtime, extras.precisions());
  }

  // Ids mostly rise in the declared order, so the next lower id takes the place of a dropped one.
  private static int predecessorOf(VirtualColumn column, Schema schema) {
    return schema.columns().stream()
        .mapToInt(Field::id)
        .filter(id -> id <= column.after())
        .max()
        .orElse(0);
  }
}
