package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.node.POJONode;
import dev.thaw.cli.internal.output.JsonValues;
import java.io.IOException;

/** A Java value from a file that has types, carried in a JSON tree without becoming text. */
public record TypedValue(Object value) implements JsonSerializable {
  public static JsonNode node(Object value) {
    return new POJONode(new TypedValue(value));
  }

  @Override
  public void serialize(JsonGenerator json, SerializerProvider provider) throws IOException {
    JsonValues.scalar(value).serialize(json, provider);
  }

  @Override
  public void serializeWithType(
      JsonGenerator json, SerializerProvider provider, TypeSerializer types) throws IOException {
    serialize(json, provider);
  }

  /** The node's text. */
  @Override
  public String toString() {
    return JsonValues.toBareText(JsonValues.scalar(value));
  }
}
