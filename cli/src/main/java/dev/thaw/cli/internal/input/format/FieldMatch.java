package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.cli.internal.input.ListedFile;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Refuses a JSON file in which no object has any of the columns, since it would read as nulls. */
final class FieldMatch {
  private final ListedFile file;
  private final List<String> columns;
  private boolean found;
  private @Nullable List<String> firstKeys;
  private long firstLine;

  FieldMatch(ListedFile file, List<String> columns) {
    this.file = file;
    this.columns = columns;
    this.found = columns.isEmpty();
  }

  void see(JsonNode object, long line) {
    if (found || !object.isObject() || object.isEmpty()) {
      return;
    }
    List<String> keys = object.properties().stream().map(Map.Entry::getKey).toList();
    found = keys.stream().anyMatch(key -> columns.stream().anyMatch(key::equalsIgnoreCase));
    if (firstKeys == null) {
      firstKeys = keys;
      firstLine = line;
    }
  }

  void requireAny() {
    if (!found && firstKeys != null) {
      String advice =
          firstKeys.contains("op") || firstKeys.contains("payload")
              ? "For Debezium's events, use 'format'='debezium-json'."
              : "Name the columns as the file does.";
      String problem = "No object in the file has any of the columns %s. This one has %s. %s";
      throw file.problem(firstLine, "", problem.formatted(columns, firstKeys, advice));
    }
  }
}
