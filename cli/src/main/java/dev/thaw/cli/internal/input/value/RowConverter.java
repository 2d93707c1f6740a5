package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.thaw.cli.internal.input.value.Converters.Converter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Converts JSON objects to rows by field name, and CSV records by position. */
public final class RowConverter {
  private final List<String> names;
  private final List<Converter> converters;
  private final boolean isPositional;
  private final boolean needsEveryField;

  public RowConverter(RowType type, ValueOptions options) {
    this(type, options, "");
  }

  RowConverter(RowType type, ValueOptions options, String prefix) {
    this.names = type.getFieldNames();
    this.converters =
        type.getFields().stream()
            .map(field -> new Converters(options, prefix + field.getName()).of(field.getType()))
            .toList();
    this.isPositional = options.format().equals("csv");
    this.needsEveryField = options.flag(ValueOptions.FAIL_ON_MISSING);
  }

  /**
   * Converts an object, or an array of CSV fields.
   *
   * @param schema Kafka Connect's schema of the row, or a missing node
   * @throws BadValue if the row does not fit
   */
  public GenericRowData convert(JsonNode value, JsonNode schema) {
    if (isPositional && value.size() != names.size()) {
      throw BadValue.of(value, "does not have the " + names.size() + " fields of its ROW.");
    } else if (!isPositional && !value.isObject()) {
      throw BadValue.of(value, "is not an object.");
    }
    Map<String, JsonNode> schemas = fieldSchemas(schema);
    GenericRowData row = new GenericRowData(names.size());
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      try {
        String key = isPositional ? name : keyOf(value, name);
        JsonNode field = isPositional ? value.path(i) : value.path(key);
        if (needsEveryField && field.isMissingNode()) {
          throw new BadValue("It is missing, and 'fail-on-missing-field' is set.");
        }
        row.setField(
            i,
            converters.get(i).convert(field, schemas.getOrDefault(key, MissingNode.getInstance())));
      } catch (BadValue e) {
        throw e.in(name);
      }
    }
    return row;
  }

  /** Finds a column's key: its exact name, or the one key that differs only in letter case. */
  private String keyOf(JsonNode object, String name) {
    if (object.has(name)) {
      return name;
    }
    @Nullable String found = null;
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      String key = field.getKey();
      if (key.equalsIgnoreCase(name) && !names.contains(key)) {
        if (found != null) {
          throw new BadValue(
              "Both '" + found + "' and '" + key + "' may be meant. Spell it as one of them.");
        }
        found = key;
      }
    }
    return found == null ? name : found;
  }

  /** The schemas of a struct's fields, by name. */
  public static Map<String, JsonNode> fieldSchemas(JsonNode struct) {
    if (struct.isMissingNode()) {
      return Map.of();
    }
    Map<String, JsonNode> schemas = new HashMap<>();
    struct.path("fields").forEach(field -> schemas.put(field.path("field").asText(), field));
    return schemas;
  }
}
