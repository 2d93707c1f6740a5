package dev.thaw.internal.format.avro;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;

/** The Avro schema that Iceberg's spec prescribes for a struct, with its field ids. */
public final class AvroSchemas {
  static final String LOGICAL_TYPE = "logicalType";
  static final String FIELD_ID = "field-id";
  static final String ELEMENT_ID = "element-id";
  static final String KEY_ID = "key-id";
  static final String VALUE_ID = "value-id";
  static final String ORIGINAL_NAME = "iceberg-field-name";

  private AvroSchemas() {}

  static Schema of(StructType columns) {
    return record("table", columns.fields());
  }

  /** Whether the field is a union with null. Type unknown is Avro's null, so it needs no union. */
  static boolean isUnion(Field field) {
    return !field.required() && field.type().kind() != Type.Kind.UNKNOWN;
  }

  private static Schema record(String name, List<Field> fields) {
    Set<String> names = new HashSet<>();
    List<Schema.Field> members = new ArrayList<>();
    for (Field field : fields) {
      String memberName = sanitize(field.name());
      // Two names can be sanitized to the same one.
      while (!names.add(memberName)) {
        memberName += "_";
      }
      Schema.Field member =
          new Schema.Field(
              memberName,
              schemaOf(field),
              field.doc(),
              field.required() ? null : JsonProperties.NULL_VALUE);
      if (!memberName.equals(field.name())) {
        member.addProp(ORIGINAL_NAME, field.name());
      }
      member.addProp(FIELD_ID, field.id());
      members.add(member);
    }
    return Schema.createRecord(name, null, null, false, members);
  }

  private static Schema schemaOf(Field field) {
    Schema value = valueSchema(field.id(), field.type());
    return isUnion(field) ? Schema.createUnion(Schema.create(Schema.Type.NULL), value) : value;
  }

  /** The schema of a field's values, without the union with null. */
  public static Schema valueSchema(int fieldId, Type type) {
    return switch (type.kind()) {
      case UNKNOWN -> Schema.create(Schema.Type.NULL);
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case INT -> Schema.create(Schema.Type.INT);
      case LONG -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case STRING -> Schema.create(Schema.Type.STRING);
      case BINARY -> Schema.create(Schema.Type.BYTES);
      case DATE -> with(Schema.create(Schema.Type.INT), LOGICAL_TYPE, "date");
      case TIME -> with(Schema.create(Schema.Type.LONG), LOGICAL_TYPE, "time-micros");
      case TIMESTAMP -> timestamp("timestamp-micros", false);
      case TIMESTAMPTZ -> timestamp("timestamp-micros", true);
      case TIMESTAMP_NS -> timestamp("timestamp-nanos", false);
      case TIMESTAMPTZ_NS -> timestamp("timestamp-nanos", true);
      case UUID -> with(fixed(fieldId, 16), LOGICAL_TYPE, "uuid");
      case FIXED -> fixed(fieldId, ((FixedType) type).length());
      case DECIMAL -> decimal(fieldId, (DecimalType) type);
      case STRUCT -> record("r" + fieldId, type.fields());
      case LIST -> {
        Field element = ((ListType) type).element();
        yield with(Schema.createArray(schemaOf(element)), ELEMENT_ID, element.id());
      }
      case MAP -> map(((MapType) type).key(), ((MapType) type).value());
      case OPAQUE ->
          throw new UnsupportedFeatureException(
              "Type " + type + " cannot be written. Use another engine to write this table.");
    };
  }

  private static Schema map(Field key, Field value) {
    if (key.type().kind() == Type.Kind.STRING) {
      return with(with(Schema.createMap(schemaOf(value)), KEY_ID, key.id()), VALUE_ID, value.id());
    }
    Schema entry = record("k" + key.id() + "_v" + value.id(), List.of(key, value));
    return with(Schema.createArray(entry), LOGICAL_TYPE, "map");
  }

  private static Schema timestamp(String logicalType, boolean isInstant) {
    return with(
        with(Schema.create(Schema.Type.LONG), LOGICAL_TYPE, logicalType),
        "adjust-to-utc",
        isInstant);
  }

  private static Schema decimal(int fieldId, DecimalType type) {
    Schema schema =
        with(fixed(fieldId, Decimals.bytesFor(type.precision())), LOGICAL_TYPE, "decimal");
    return with(with(schema, "precision", type.precision()), "scale", type.scale());
  }

  private static Schema fixed(int fieldId, int length) {
    return Schema.createFixed("f" + fieldId, null, null, length);
  }

  private static Schema with(Schema schema, String property, Object value) {
    schema.addProp(property, value);
    return schema;
  }

  private static String sanitize(String name) {
    StringBuilder valid = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c == '_' || Character.isLetterOrDigit(c)) {
        valid.append(i == 0 && Character.isDigit(c) ? "_" : "").append(c);
      } else {
        valid.append("_x").append(Integer.toHexString(c).toUpperCase(Locale.ROOT));
      }
    }
    return valid.toString();
  }
}
