package dev.thaw.internal.format;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.internal.base.json.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Field ids by name, for files that carry none: Iceberg's {@code schema.name-mapping.default}. */
public record NameMapping(@Nullable Integer fieldId, Map<String, NameMapping> children) {
  public static final NameMapping NONE = new NameMapping(null, Map.of());

  /** Throws {@link IllegalArgumentException} if the text is not a valid mapping. */
  public static NameMapping parse(String json) {
    return parse(null, Json.parse(json));
  }

  private static NameMapping parse(@Nullable Integer fieldId, JsonNode fields) {
    Map<String, NameMapping> children = new HashMap<>();
    for (JsonNode field : fields) {
      NameMapping child = parse(Json.optionalInt(field, "field-id"), field.path("fields"));
      field.path("names").forEach(name -> children.put(name.asText(), child));
    }
    return new NameMapping(fieldId, Map.copyOf(children));
  }

  /** A copy in which no name maps to one of these ids. */
  NameMapping without(Set<Integer> ids) {
    Map<String, NameMapping> kept = new HashMap<>();
    children.forEach((name, child) -> kept.put(name, child.without(ids)));
    return new NameMapping(fieldId != null && ids.contains(fieldId) ? null : fieldId, kept);
  }

  /** The mapping of a struct's field, or of {@code element}, {@code key} or {@code value}. */
  public NameMapping child(String name) {
    return children.getOrDefault(name, NONE);
  }
}
