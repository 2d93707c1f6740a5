package dev.thaw.internal.format.avro;

import dev.thaw.internal.format.NameMapping;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A field as one file stores it. Both of Avro's map layouts have a key and a value as children.
 *
 * @param id from the file or else the name mapping; null if neither has one
 * @param children a record's fields, an array's element, a map's key and value, or a union's
 *     branches
 */
record AvroField(@Nullable Integer id, Shape shape, Schema schema, List<AvroField> children) {
  enum Shape {
    PRIMITIVE,
    RECORD,
    LIST,
    MAP,
    UNION
  }

  static AvroField root(Schema schema, NameMapping mapping) {
    if (schema.getType() != Schema.Type.RECORD) {
      throw new IllegalArgumentException("rows that are not records");
    }
    return of(null, schema, mapping);
  }

  private static AvroField of(@Nullable Object storedId, Schema schema, NameMapping mapping) {
    Integer id = storedId == null ? mapping.fieldId() : Integer.valueOf(storedId.toString());
    Shape shape = shapeOf(schema);
    List<AvroField> children =
        switch (shape) {
          case PRIMITIVE -> List.of();
          case UNION -> schema.getTypes().stream().map(branch -> of(id, branch, mapping)).toList();
          case RECORD ->
              schema.getFields().stream()
                  .map(field -> member(field, mapping.child(nameOf(field))))
                  .toList();
          case LIST ->
              List.of(
                  of(
                      schema.getObjectProp(AvroSchemas.ELEMENT_ID),
                      schema.getElementType(),
                      mapping.child("element")));
          case MAP -> keyAndValue(schema, mapping.child("key"), mapping.child("value"));
        };
    return new AvroField(id, shape, schema, children);
  }

  private static Shape shapeOf(Schema schema) {
    return switch (schema.getType()) {
      case RECORD -> Shape.RECORD;
      case UNION -> Shape.UNION;
      case MAP -> Shape.MAP;
      case ARRAY -> "map".equals(schema.getProp(AvroSchemas.LOGICAL_TYPE)) ? Shape.MAP : Shape.LIST;
      default -> Shape.PRIMITIVE;
    };
  }

  private static List<AvroField> keyAndValue(Schema map, NameMapping key, NameMapping value) {
    if (map.getType() == Schema.Type.MAP) {
      return List.of(
          of(map.getObjectProp(AvroSchemas.KEY_ID), Schema.create(Schema.Type.STRING), key),
          of(map.getObjectProp(AvroSchemas.VALUE_ID), map.getValueType(), value));
    }
    List<Schema.Field> pair = map.getElementType().getFields();
    if (pair.size() != 2) {
      throw new IllegalArgumentException("a map whose entries are not pairs");
    }
    return List.of(member(pair.get(0), key), member(pair.get(1), value));
  }

  private static AvroField member(Schema.Field field, NameMapping mapping) {
    return of(field.getObjectProp(AvroSchemas.FIELD_ID), field.schema(), mapping);
  }

  private static String nameOf(Schema.Field field) {
    return Objects.requireNonNullElse(field.getProp(AvroSchemas.ORIGINAL_NAME), field.name());
  }

  boolean hasId(int fieldId) {
    return id != null && id == fieldId;
  }

  boolean holds(int fieldId) {
    return hasId(fieldId) || children.stream().anyMatch(child -> child.holds(fieldId));
  }

  /** Moves past one value. */
  void skip(Block in) throws IOException {
    switch (shape) {
      case PRIMITIVE -> skipPrimitive(in);
      case UNION -> children.get(in.readBranch(children.size())).skip(in);
      case RECORD -> skipChildren(in);
      case LIST, MAP -> {
        for (int count = in.readItemCount(); count > 0; count = in.readItemCount()) {
          for (int i = 0; i < count; i++) {
            skipChildren(in);
          }
        }
      }
    }
  }

  private void skipChildren(Block in) throws IOException {
    for (AvroField child : children) {
      child.skip(in);
    }
  }

  private void skipPrimitive(Block in) throws IOException {
    switch (schema.getType()) {
      case BOOLEAN -> in.decoder().readBoolean();
      case INT, LONG, ENUM -> in.decoder().readLong();
      case FLOAT -> in.decoder().readFloat();
      case DOUBLE -> in.decoder().readDouble();
      case STRING, BYTES -> in.decoder().skipFixed(in.readLength());
      case FIXED -> in.decoder().skipFixed(in.checkLength(schema.getFixedSize()));
      default -> in.decoder().readNull();
    }
  }
}
