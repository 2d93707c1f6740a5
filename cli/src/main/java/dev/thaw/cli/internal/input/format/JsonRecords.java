package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.error.InvalidInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The records of a JSON file: its top-level values, or the elements of those that are arrays. */
final class JsonRecords implements FileRowReader.Records {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();
  private static final int FIRST_LINE_SAMPLE = 64;

  /** Keeps a number's spelling, for a STRING column and for the sign of -0.0. */
  private static final class WrittenNumber extends DecimalNode {
    private static final long serialVersionUID = 1L;
    private final String text;

    WrittenNumber(BigDecimal value, String text) {
      super(value);
      this.text = text;
    }

    @Override
    public String asText() {
      return text;
    }
  }

  private final ListedFile file;
  private final BufferedReader text;
  private final boolean isLineByLine;
  private JsonParser parser;
  private long line = 1;
  private long linesRead;
  private @Nullable String repeatedKey;
  private boolean hasSeenColumn;

  /** Thrown at the end of the file, unless some row has had one of the table's columns. */
  private @Nullable InvalidInputException noColumns;

  /**
   * @param survivesSyntaxErrors whether to continue with the next line after a syntax error, which
   *     is possible only if records do not span lines
   */
  JsonRecords(ListedFile file, BufferedReader text, boolean survivesSyntaxErrors)
      throws IOException {
    this.file = file;
    this.text = text;
    this.isLineByLine = survivesSyntaxErrors && !spansLines(text);
    this.parser = isLineByLine ? JSON.createParser("") : JSON.createParser(text);
  }

  private static boolean spansLines(BufferedReader text) throws IOException {
    char[] start = new char[FIRST_LINE_SAMPLE];
    text.mark(start.length);
    int length = Math.max(0, text.read(start));
    text.reset();
    return new String(start, 0, length).matches("(?s)\\s*(\\[\\s*\\{|\\{\\h*\\R).*");
  }

  /** Returns null at the end. It skips a {@code null} record, such as a Kafka tombstone. */
  @Nullable JsonNode next() throws IOException {
    while (true) {
      try {
        JsonToken token = nextToken();
        if (token == null) {
          if (!nextLine()) {
            if (noColumns != null && !hasSeenColumn) {
              throw noColumns;
            }
            return null;
          }
        } else if (token != JsonToken.VALUE_NULL && !isOuterBracket(token)) {
          repeatedKey = null;
          JsonNode record = value(token);
          if (repeatedKey != null) {
            throw new BadValue("The key '" + repeatedKey + "' occurs twice in one object.");
          }
          return record;
        }
      } catch (JsonProcessingException e) {
        if (!isLineByLine) {
          throw e;
        }
        parser.close();
        parser = JSON.createParser("");
      }
    }
  }

  /** Notes a row's keys. A file in which no row has any column would read as nulls. */
  void expectColumns(JsonNode row, List<String> columns) {
    if (hasSeenColumn || columns.isEmpty() || !row.isObject() || row.isEmpty()) {
      return;
    }
    List<String> keys = row.properties().stream().map(Map.Entry::getKey).toList();
    hasSeenColumn = keys.stream().anyMatch(key -> columns.stream().anyMatch(key::equalsIgnoreCase));
    if (!hasSeenColumn && noColumns == null) {
      String advice =
          keys.contains("op") || keys.contains("payload")
              ? "For Debezium's events, use 'format'='debezium-json'."
              : "Name the columns as the file does.";
      String problem = "No object in the file has any of the columns %s. This one has %s. %s";
      noColumns = file.problem(line(), "", problem.formatted(columns, keys, advice));
    }
  }

  @Override
  public long line() {
    return isLineByLine ? linesRead : line;
  }

  private @Nullable JsonToken nextToken() throws IOException {
    try {
      JsonToken token = parser.nextToken();
      line = parser.currentTokenLocation().getLineNr();
      return token;
    } catch (JsonProcessingException e) {
      line = parser.currentLocation().getLineNr();
      throw e;
    }
  }

  private boolean nextLine() throws IOException {
    String next = isLineByLine ? text.readLine() : null;
    if (next != null) {
      linesRead++;
      parser = JSON.createParser(next);
    }
    return next != null;
  }

  private boolean isOuterBracket(JsonToken token) {
    return token == JsonToken.END_ARRAY
        || (token == JsonToken.START_ARRAY && parser.getParsingContext().getParent().inRoot());
  }

  private JsonNode value(JsonToken token) throws IOException {
    return switch (token) {
      case START_OBJECT -> object();
      case START_ARRAY -> array();
      case VALUE_STRING -> NODES.textNode(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(token == JsonToken.VALUE_TRUE);
      case VALUE_NUMBER_INT ->
          switch (parser.getNumberType()) {
            case INT -> NODES.numberNode(parser.getIntValue());
            case LONG -> NODES.numberNode(parser.getLongValue());
            default -> NODES.numberNode(parser.getBigIntegerValue());
          };
      case VALUE_NUMBER_FLOAT -> fraction(parser.getText());
      default -> NODES.nullNode();
    };
  }

  private static JsonNode fraction(String text) {
    try {
      return new WrittenNumber(new BigDecimal(text), text);
    } catch (NumberFormatException e) {
      // NaN or Infinity, as Python writes them.
      return NODES.textNode(text);
    }
  }

  private ObjectNode object() throws IOException {
    ObjectNode object = NODES.objectNode();
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      JsonNode value = value(parser.nextToken());
      JsonNode earlier = object.replace(key, value);
      if (earlier != null && !earlier.equals(value)) {
        repeatedKey = key;
      }
    }
    return object;
  }

  private ArrayNode array() throws IOException {
    ArrayNode array = NODES.arrayNode();
    for (JsonToken next = parser.nextToken();
        next != JsonToken.END_ARRAY;
        next = parser.nextToken()) {
      array.add(value(next));
    }
    return array;
  }

  @Override
  public void close() throws IOException {
    try (text) {
      parser.close();
    }
  }
}
