package dev.thaw.internal.operation.alter;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.merge.MergeProperties;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Updates the table properties that mention columns when those are renamed or dropped. */
final class ColumnProperties {
  /** Such as {@code write.metadata.metrics.column.price}. */
  private static final Pattern PER_COLUMN =
      Pattern.compile("(?s)(write\\.[\\w.-]+?\\.column\\.)(.+)");

  private static final String ORC_BLOOM_FILTERS = "write.orc.bloom.filter.columns";

  private ColumnProperties() {}

  static Map<String, String> following(
      Map<String, String> properties, Schema before, Schema after) {
    Map<Integer, ColumnPath> now = ColumnPath.all(after);
    // Empty for a dropped column. A name that was no column's stays.
    Function<String, Optional<String>> renamed =
        name ->
            ColumnPath.find(before, name)
                .map(
                    old ->
                        Optional.ofNullable(now.get(old.id()))
                            .map(path -> path.name().equals(old.name()) ? name : path.name()))
                .orElse(Optional.of(name));
    Map<String, String> followed = new LinkedHashMap<>();
    properties.forEach(
        (key, value) -> {
          Matcher perColumn = PER_COLUMN.matcher(key);
          if (perColumn.matches()) {
            renamed
                .apply(perColumn.group(2))
                .ifPresent(name -> followed.put(perColumn.group(1) + name, value));
          } else if (key.equals(ORC_BLOOM_FILTERS)) {
            followed.put(
                key,
                Arrays.stream(value.split(",", -1))
                    .flatMap(name -> renamed.apply(name.strip()).stream())
                    .collect(Collectors.joining(",")));
          } else {
            followed.put(key, value);
          }
        });
    if (followed.containsKey(TableProperty.NAME_MAPPING.key())) {
      TableFiles.mappingOf(new TableProperties(followed));
      if (Json.parse(followed.get(TableProperty.NAME_MAPPING.key())) instanceof ArrayNode mapping) {
        extend(mapping, after.struct());
        followed.put(TableProperty.NAME_MAPPING.key(), mapping.toString());
      }
    }
    return MergeProperties.following(followed, before, after);
  }

  /**
   * Adds the current names to a name mapping. A name that it has already keeps its field: giving it
   * to another would move the values in files without ids from one column to the other.
   */
  private static void extend(ArrayNode mapping, Type type) {
    Set<String> taken = new HashSet<>();
    mapping.forEach(entry -> entry.path("names").forEach(name -> taken.add(name.asText())));
    for (Field field : type.fields()) {
      ObjectNode entry = entryOf(mapping, field.id());
      ArrayNode names = entry.withArrayProperty("names");
      if (taken.add(field.name())) {
        names.add(field.name());
      }
      if (field.type().isNested()) {
        extend(entry.withArrayProperty("fields"), field.type());
      }
    }
  }

  private static ObjectNode entryOf(ArrayNode mapping, int fieldId) {
    for (JsonNode entry : mapping) {
      if (entry instanceof ObjectNode found && entry.path("field-id").asInt(-1) == fieldId) {
        return found;
      }
    }
    return mapping.addObject().put("field-id", fieldId);
  }
}
