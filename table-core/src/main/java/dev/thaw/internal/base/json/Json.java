package dev.thaw.internal.base.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Jackson, with accessors that say what is wrong. They throw {@link IllegalArgumentException}. */
public final class Json {
  // Jackson's limits on length would refuse a property that it has written itself.
  private static final StreamReadConstraints LIMITS =
      StreamReadConstraints.builder()
          .maxStringLength(Integer.MAX_VALUE)
          .maxNameLength(Integer.MAX_VALUE)
          .build();

  public static final ObjectMapper MAPPER =
      new ObjectMapper(JsonFactory.builder().streamReadConstraints(LIMITS).build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Json() {}

  public static JsonNode parse(String text) {
    return parse(text.getBytes(UTF_8));
  }

  public static JsonNode parse(byte[] text) {
    try {
      return MAPPER.readTree(text);
    } catch (IOException e) {
      throw new IllegalArgumentException("it is not valid JSON", e);
    }
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static JsonNode required(JsonNode parent, String name) {
    return expect(parent, name, parent.hasNonNull(name), "a value");
  }

  public static JsonNode array(JsonNode parent, String name) {
    return expect(parent, name, parent.path(name).isArray(), "a list");
  }

  public static String text(JsonNode parent, String name) {
    return expect(parent, name, parent.path(name).isTextual(), "a string").textValue();
  }

  public static boolean bool(JsonNode parent, String name) {
    return expect(parent, name, parent.path(name).isBoolean(), "true or false").booleanValue();
  }

  public static int intValue(JsonNode parent, String name) {
    return expect(parent, name, parent.path(name).isInt(), "an integer").intValue();
  }

  public static long longValue(JsonNode parent, String name) {
    JsonNode node = parent.path(name);
    return expect(parent, name, node.isInt() || node.isLong(), "an integer").longValue();
  }

  public static @Nullable String optionalText(JsonNode parent, String name) {
    return parent.hasNonNull(name) ? text(parent, name) : null;
  }

  public static @Nullable Integer optionalInt(JsonNode parent, String name) {
    return parent.hasNonNull(name) ? intValue(parent, name) : null;
  }

  public static @Nullable Long optionalLong(JsonNode parent, String name) {
    return parent.hasNonNull(name) ? longValue(parent, name) : null;
  }

  /** An object of strings, in order; empty if absent. */
  public static Map<String, String> textMap(JsonNode parent, String name) {
    Map<String, String> map = new LinkedHashMap<>();
    parent
        .path(name)
        .properties()
        .forEach(entry -> map.put(entry.getKey(), entry.getValue().asText()));
    return Collections.unmodifiableMap(map);
  }

  private static JsonNode expect(JsonNode parent, String name, boolean holds, String expected) {
    if (!holds) {
      throw new IllegalArgumentException("'" + name + "' should be " + expected);
    }
    return parent.get(name);
  }
}
