package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.RowConverter;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.internal.base.option.Option;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Makes a row from the fields of a CSV record. */
final class CsvFields {
  static final Option<String> NULL_LITERAL = Option.text("null-literal");
  static final Option<String> ELEMENT_DELIMITER = Option.text("array-element-delimiter");

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private final List<LogicalType> types;
  private final RowConverter converter;
  private final @Nullable String nullLiteral;
  private final String elementDelimiter;

  CsvFields(RowType columns, ValueOptions options) {
    this.types = columns.getChildren();
    this.converter = new RowConverter(columns, options);
    this.nullLiteral = options.find(NULL_LITERAL);
    this.elementDelimiter = Objects.requireNonNullElse(options.find(ELEMENT_DELIMITER), ";");
  }

  /**
   * @param positions for each column, the field that holds it
   */
  RowData row(List<String> fields, int[] positions) {
    ArrayNode values = NODES.arrayNode(positions.length);
    for (int i = 0; i < positions.length; i++) {
      values.add(value(fields.get(positions[i]), types.get(i)));
    }
    return converter.convert(values, MissingNode.getInstance());
  }

  /** Whether the fields convert to a row when taken in the order of the columns. */
  boolean fit(List<String> fields) {
    try {
      row(fields, IntStream.range(0, types.size()).toArray());
      return true;
    } catch (BadValue e) {
      return false;
    }
  }

  private JsonNode value(String text, LogicalType type) {
    if (text.equals(nullLiteral) || (text.isBlank() && !hasEmptyValue(type))) {
      return NODES.nullNode();
    } else if (!type.isAnyOf(LogicalTypeRoot.ARRAY, LogicalTypeRoot.ROW)) {
      return NODES.textNode(text);
    }
    List<LogicalType> parts = type.getChildren();
    ArrayNode elements = NODES.arrayNode();
    for (String element :
        StringUtils.splitByWholeSeparatorPreserveAllTokens(text, elementDelimiter)) {
      elements.add(value(element, parts.get(Math.min(elements.size(), parts.size() - 1))));
    }
    return elements;
  }

  static boolean hasEmptyValue(LogicalType type) {
    return type.is(LogicalTypeFamily.CHARACTER_STRING)
        || type.is(LogicalTypeFamily.BINARY_STRING)
        || type.is(LogicalTypeRoot.ARRAY);
  }
}
