package dev.thaw.internal.snapshot.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.OpaqueType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.SimpleType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Schemas in Iceberg's JSON form. */
public final class SchemaJson {
  private static final Pattern DECIMAL =
      Pattern.compile("decimal\\(\\s*(\\d+)\\s*,\\s*(\\d+)\\s*\\)");
  private static final Pattern FIXED = Pattern.compile("fixed\\[\\s*(\\d+)\\s*]");
  private static final Pattern SIMPLE =
      Pattern.compile(
          "boolean|int|long|float|double|date|time|timestamp(tz)?(_ns)?|string|uuid|binary|unknown");

  private SchemaJson() {}

  public static Schema read(JsonNode json) {
    List<Integer> keyIds = new ArrayList<>();
    json.path("identifier-field-ids").forEach(id -> keyIds.add(id.asInt()));
    return new Schema(json.path("schema-id").asInt(0), readStruct(json), keyIds);
  }

  public static ObjectNode write(Schema schema) {
    ObjectNode json = (ObjectNode) writeType(schema.struct());
    json.put("schema-id", schema.id());
    if (schema.hasKey()) {
      schema.keyIds().forEach(json.putArray("identifier-field-ids")::add);
    }
    return json;
  }

  private static StructType readStruct(JsonNode json) {
    List<Field> fields = new ArrayList<>();
    for (JsonNode field : Json.array(json, "fields")) {
      fields.add(
          new Field(
              Json.intValue(field, "id"),
              Json.text(field, "name"),
              readType(Json.required(field, "type")),
              Json.bool(field, "required"),
              Json.optionalText(field, "doc"),
              raw(field, "initial-default"),
              raw(field, "write-default")));
    }
    return new StructType(fields);
  }

  private static @Nullable String raw(JsonNode parent, String name) {
    return parent.hasNonNull(name) ? parent.get(name).toString() : null;
  }

  private static Type readType(JsonNode json) {
    if (json.isTextual()) {
      return readPrimitive(json.textValue());
    }
    String kind = Json.text(json, "type");
    return switch (kind) {
      case "struct" -> readStruct(json);
      case "list" -> new ListType(readPart(json, "element", Json.bool(json, "element-required")));
      case "map" ->
          new MapType(
              readPart(json, "key", true),
              readPart(json, "value", Json.bool(json, "value-required")));
      default -> new OpaqueType(kind);
    };
  }

  private static Field readPart(JsonNode json, String name, boolean required) {
    return Field.optional(name, readType(Json.required(json, name)))
        .withRequired(required)
        .withId(Json.intValue(json, name + "-id"));
  }

  private static Type readPrimitive(String text) {
    String name = text.toLowerCase(Locale.ROOT);
    Matcher decimal = DECIMAL.matcher(name);
    Matcher fixed = FIXED.matcher(name);
    if (decimal.matches()) {
      return Types.decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    } else if (fixed.matches()) {
      return Types.fixed(Integer.parseInt(fixed.group(1)));
    }
    return SIMPLE.matcher(name).matches()
        ? new SimpleType(Type.Kind.valueOf(name.toUpperCase(Locale.ROOT)))
        : new OpaqueType(text);
  }

  private static JsonNode writeType(Type type) {
    if (!type.isNested()) {
      return Json.MAPPER.getNodeFactory().textNode(type.toString());
    }
    ObjectNode json = Json.object().put("type", type.kind().name().toLowerCase(Locale.ROOT));
    if (type instanceof ListType list) {
      writePart(json, "element", list.element()).put("element-required", list.element().required());
    } else if (type instanceof MapType map) {
      writePart(json, "key", map.key());
      writePart(json, "value", map.value()).put("value-required", map.value().required());
    } else {
      ArrayNode fields = json.putArray("fields");
      type.fields().forEach(field -> writeField(fields.addObject(), field));
    }
    return json;
  }

  private static ObjectNode writePart(ObjectNode json, String name, Field field) {
    json.put(name + "-id", field.id()).set(name, writeType(field.type()));
    return json;
  }

  private static void writeField(ObjectNode json, Field field) {
    json.put("id", field.id())
        .put("name", field.name())
        .put("required", field.required())
        .set("type", writeType(field.type()));
    if (field.doc() != null) {
      json.put("doc", field.doc());
    }
    if (field.initialDefault() != null) {
      json.set("initial-default", Json.parse(field.initialDefault()));
    }
    if (field.writeDefault() != null) {
      json.set("write-default", Json.parse(field.writeDefault()));
    }
  }
}
