package dev.thaw.flink.sql.internal.definition;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a Flink schema has beyond Iceberg's, kept in one table property.
 *
 * @param precisions of timestamp columns by field id, in a table with a watermark
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record FlinkExtras(
    List<VirtualColumn> columns, @Nullable Rowtime rowtime, Map<Integer, Integer> precisions) {
  static final String PROPERTY = "thaw.flink.schema";

  private static final FlinkExtras NONE = new FlinkExtras(List.of(), null, Map.of());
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
  }

  /** The time column, as an expression of one name, and its watermark. */
  record Rowtime(StoredExpression column, StoredExpression watermark) {
    Rowtime {
      requireNonNull(column);
      requireNonNull(watermark);
    }
  }

  FlinkExtras {
    columns = List.copyOf(columns);
    precisions = Map.copyOf(precisions);
  }

  static FlinkExtras of(ResolvedSchema declared, Schema schema) {
    Set<String> virtual =
        declared.getColumns().stream()
            .filter(column -> !column.isPhysical())
            .map(Column::getName)
            .collect(Collectors.toSet());
    Function<String, StoredExpression> parse = sql -> StoredExpression.parse(sql, schema, virtual);
    List<VirtualColumn> columns = new ArrayList<>();
    Map<Integer, Integer> precisions = new HashMap<>();
    int after = 0;
    for (Column column : declared.getColumns()) {
      String comment = column.getComment().orElse(null);
      LogicalType type = column.getDataType().getLogicalType();
      if (column instanceof Column.ComputedColumn computed) {
        columns.add(
            new VirtualColumn(
                column.getName(),
                after,
                parse.apply(computed.getExpression().asSerializableString()),
                null,
                null,
                comment));
      } else if (column instanceof Column.MetadataColumn metadata) {
        MetadataKeys.check(metadata);
        columns.add(
            new VirtualColumn(
                column.getName(),
                after,
                null,
                type.asSerializableString(),
                metadata.getMetadataKey().orElse(null),
                comment));
      } else {
        after = schema.field(column.getName()).id();
        if (type instanceof TimestampType || type instanceof LocalZonedTimestampType) {
          precisions.put(after, LogicalTypeChecks.getPrecision(type));
        }
      }
    }
    if (declared.getWatermarkSpecs().isEmpty()) {
      return new FlinkExtras(columns, null, Map.of());
    }
    WatermarkSpec spec = declared.getWatermarkSpecs().get(0);
    return new FlinkExtras(
        columns,
        new Rowtime(
            parse.apply(StoredExpression.quoted(spec.getRowtimeAttribute())),
            parse.apply(spec.getWatermarkExpression().asSerializableString())),
        precisions);
  }

  /** A damaged record costs the extras, not the table. */
  static FlinkExtras read(String table, Map<String, String> properties) {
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

  void storeIn(Map<String, String> properties) {
    if (!equals(NONE)) {
      properties.put(PROPERTY, JSON.valueToTree(this).toString());
    }
  }
}
