package dev.thaw.testing;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.row.Row;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.OpaqueType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.SimpleType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Converts types, with their ids, and values to and from those of Iceberg's generic records. */
public final class IcebergValues {
  private IcebergValues() {}

  public static org.apache.iceberg.Schema toIceberg(Schema schema) {
    return new org.apache.iceberg.Schema(
        schema.id(), toIceberg(schema.struct()).fields(), Set.copyOf(schema.keyIds()));
  }

  public static org.apache.iceberg.Schema toIcebergSchema(StructType struct) {
    return new org.apache.iceberg.Schema(toIceberg(struct).fields());
  }

  public static Types.StructType toIceberg(StructType struct) {
    return Types.StructType.of(struct.fields().stream().map(IcebergValues::toIceberg).toList());
  }

  public static org.apache.iceberg.types.Type toIceberg(Type type) {
    if (type instanceof StructType struct) {
      return toIceberg(struct);
    } else if (type instanceof ListType list) {
      Field element = list.element();
      return element.required()
          ? Types.ListType.ofRequired(element.id(), toIceberg(element.type()))
          : Types.ListType.ofOptional(element.id(), toIceberg(element.type()));
    } else if (type instanceof MapType map) {
      var key = toIceberg(map.key().type());
      var value = toIceberg(map.value().type());
      return map.value().required()
          ? Types.MapType.ofRequired(map.key().id(), map.value().id(), key, value)
          : Types.MapType.ofOptional(map.key().id(), map.value().id(), key, value);
    }
    return Types.fromTypeName(type.toString());
  }

  private static NestedField toIceberg(Field field) {
    var type = toIceberg(field.type());
    return NestedField.builder()
        .withId(field.id())
        .withName(field.name())
        .ofType(type)
        .isOptional(!field.required())
        .withDoc(field.doc())
        .withInitialDefault(literal(type, field.initialDefault()))
        .withWriteDefault(literal(type, field.writeDefault()))
        .build();
  }

  private static @Nullable Literal<?> literal(
      org.apache.iceberg.types.Type type, @Nullable String json) {
    if (json == null) {
      return null;
    }
    Object value = SingleValueParser.fromJson(type, json);
    return type instanceof Types.TimestampNanoType
        ? Expressions.nanos((Long) value)
        : Expressions.lit(value);
  }

  public static Schema fromIceberg(org.apache.iceberg.Schema schema) {
    return new Schema(
        schema.schemaId(),
        fromIceberg(schema.asStruct()),
        List.copyOf(schema.identifierFieldIds()));
  }

  public static StructType fromIceberg(Types.StructType struct) {
    return new StructType(struct.fields().stream().map(IcebergValues::fromIceberg).toList());
  }

  public static Type fromIceberg(org.apache.iceberg.types.Type type) {
    if (type instanceof Types.StructType struct) {
      return fromIceberg(struct);
    } else if (type instanceof Types.ListType list) {
      return new ListType(fromIceberg(list.fields().get(0)));
    } else if (type instanceof Types.MapType map) {
      return new MapType(fromIceberg(map.fields().get(0)), fromIceberg(map.fields().get(1)));
    } else if (type instanceof Types.DecimalType decimal) {
      return new DecimalType(decimal.precision(), decimal.scale());
    } else if (type instanceof Types.FixedType fixed) {
      return new FixedType(fixed.length());
    }
    return Arrays.stream(Type.Kind.values())
        .filter(kind -> kind.name().equalsIgnoreCase(type.toString()))
        .<Type>map(SimpleType::new)
        .findFirst()
        .orElseGet(() -> new OpaqueType(type.toString()));
  }

  private static Field fromIceberg(NestedField field) {
    return new Field(
        field.fieldId(),
        field.name(),
        fromIceberg(field.type()),
        field.isRequired(),
        field.doc(),
        json(field, field.initialDefault()),
        json(field, field.writeDefault()));
  }

  private static @Nullable String json(NestedField field, @Nullable Object value) {
    return value == null ? null : SingleValueParser.toJson(field.type(), value);
  }

  public static Record toRecord(StructType type, Row row) {
    return toRecord(toIceberg(type), row);
  }

  public static List<Record> toRecords(StructType type, List<Row> rows) {
    Types.StructType struct = toIceberg(type);
    return rows.stream().map(row -> toRecord(struct, row)).toList();
  }

  private static Record toRecord(Types.StructType type, Row row) {
    Record record = GenericRecord.create(type);
    for (int i = 0; i < row.size(); i++) {
      record.set(i, toValue(type.fields().get(i).type(), row.get(i)));
    }
    return record;
  }

  public static @Nullable Object toIcebergValue(Type type, @Nullable Object value) {
    return toValue(toIceberg(type), value);
  }

  private static @Nullable Object toValue(
      org.apache.iceberg.types.Type type, @Nullable Object value) {
    if (value instanceof Row row) {
      return toRecord(type.asStructType(), row);
    } else if (value instanceof List<?> list) {
      return list.stream()
          .map(element -> toValue(type.asListType().elementType(), element))
          .toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      map.forEach(
          (k, v) ->
              copy.put(
                  toValue(type.asMapType().keyType(), k),
                  toValue(type.asMapType().valueType(), v)));
      return copy;
    } else if (value instanceof ByteBuffer bytes) {
      return type instanceof Types.FixedType ? Bytes.copyOf(bytes).array() : bytes.duplicate();
    }
    return value instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : value;
  }

  /** Takes the record's first fields by position, so trailing metadata columns are left out. */
  public static Row fromRecord(StructType type, Record record) {
    return Row.of(
        IntStream.range(0, type.size())
            .mapToObj(i -> fromIcebergValue(type.field(i).type(), record.get(i)))
            .toArray());
  }

  public static List<Row> fromRecords(StructType type, Iterable<? extends Record> records) {
    List<Row> rows = new ArrayList<>();
    records.forEach(record -> rows.add(fromRecord(type, record)));
    return rows;
  }

  public static @Nullable Object fromIcebergValue(Type type, @Nullable Object value) {
    if (value instanceof Record record) {
      return fromRecord((StructType) type, record);
    } else if (value instanceof List<?> list) {
      return list.stream()
          .map(element -> fromIcebergValue(((ListType) type).element().type(), element))
          .toList();
    } else if (value instanceof Map<?, ?> map && type instanceof MapType pair) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      map.forEach(
          (k, v) ->
              copy.put(
                  fromIcebergValue(pair.key().type(), k),
                  fromIcebergValue(pair.value().type(), v)));
      return copy;
    } else if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes.clone());
    } else if (value instanceof ByteBuffer bytes) {
      return ByteBuffer.wrap(Bytes.copyOf(bytes).array());
    }
    // Iceberg's generic reader leaves identity partition values of nanosecond types as numbers.
    if (value instanceof Long nanos && type.kind() == Type.Kind.TIMESTAMP_NS) {
      return LocalDateTime.ofInstant(Instant.EPOCH.plusNanos(nanos), ZoneOffset.UTC);
    } else if (value instanceof Long nanos && type.kind() == Type.Kind.TIMESTAMPTZ_NS) {
      return Instant.EPOCH.plusNanos(nanos);
    }
    return value instanceof OffsetDateTime time ? time.toInstant() : value;
  }
}
