package dev.thaw.internal.format.parquet.read;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.read.FieldReader.ListReader;
import dev.thaw.internal.format.parquet.read.FieldReader.NullReader;
import dev.thaw.internal.format.parquet.read.FieldReader.StructReader;
import dev.thaw.internal.format.parquet.read.ValueConversions.ValueConversion;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.OpaqueType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Matches the requested fields to the stored ones, and builds a reader for each. */
final class FieldMatcher {
  private final String location;
  private final StoredSchema schema;
  private final AbsentColumns absent;
  private final List<ColumnReader> columns = new ArrayList<>();
  private final List<RequestedField> members = new ArrayList<>();

  FieldMatcher(String location, StoredSchema schema, AbsentColumns absent, StructType requested) {
    this.location = location;
    this.schema = schema;
    this.absent = absent;
    for (Field field : requested.fields()) {
      refuseOpaque(field);
      members.add(member(field, byId(field, schema.root()), EnclosingList.ROW));
    }
  }

  List<RequestedField> members() {
    return members;
  }

  List<ColumnReader> columns() {
    return columns;
  }

  private void refuseOpaque(Field field) {
    if (field.type() instanceof OpaqueType) {
      throw new UnsupportedFeatureException(
          "Column '%s' of %s has type %s, which Thaw cannot read. Leave it out of the query."
              .formatted(field.name(), location, field.type()));
    }
    field.type().fields().forEach(this::refuseOpaque);
  }

  private static @Nullable StoredField byId(Field field, StoredField.Struct parent) {
    StoredField found = null;
    for (StoredField.Member member : parent.members()) {
      if (Objects.equals(member.id(), field.id())) {
        if (found != null) {
          throw new MalformedException("two of its columns have the field id " + field.id());
        }
        found = member.field();
      }
    }
    return found;
  }

  /** Without ids a renamed field looks like an added one, so a missing name is an error. */
  private StoredField byName(Field field, StoredField.Struct parent) {
    for (StoredField.Member member : parent.members()) {
      if (member.name().equals(field.name())) {
        return member.field();
      }
    }
    throw new UnsupportedFeatureException(
        ("File %s has no field ids and no nested field named '%s'. Set the table property"
                + " 'schema.name-mapping.default'.")
            .formatted(location, field.name()));
  }

  private RequestedField member(Field field, @Nullable StoredField stored, EnclosingList scope) {
    if (stored == null) {
      refuseMisplaced(field);
      return new RequestedField.Absent(absent.valueOf(field));
    }
    return new RequestedField.Stored(field, reader(field, stored, scope));
  }

  /** Fields never move between structs, so a misplaced one is corrupt rather than absent. */
  private void refuseMisplaced(Field field) {
    StoredColumn column = schema.column(field.id());
    if (column != null && !schema.isPositional()) {
      throw new MalformedException(
          "it has field id %s at '%s', which is not where the table has it"
              .formatted(field.id(), column.name()));
    }
    field.type().fields().forEach(this::refuseMisplaced);
  }

  private FieldReader reader(Field field, StoredField stored, EnclosingList scope) {
    Type type = field.type();
    if (type.kind() == Type.Kind.UNKNOWN
        || (stored instanceof StoredField.Primitive leaf && leaf.column().isAlwaysNull())) {
      return new NullReader(open(stored.anyColumn(), false), scope);
    } else if (stored instanceof StoredField.Primitive primitive) {
      ValueConversion conversion = ValueConversions.find(primitive.column(), type);
      if (conversion == null) {
        throw mismatch(field, primitive.column().describeType());
      }
      return new PrimitiveReader(open(primitive.column(), true), type, scope, conversion);
    } else if (stored instanceof StoredField.Struct struct && type instanceof StructType) {
      List<RequestedField> fields = new ArrayList<>();
      for (Field child : type.fields()) {
        fields.add(
            member(
                child, schema.isPositional() ? byName(child, struct) : byId(child, struct), scope));
      }
      boolean anyStored = fields.stream().anyMatch(RequestedField.Stored.class::isInstance);
      return new StructReader(
          fields, anyStored ? null : open(struct.anyColumn(), false), scope, struct.definition());
    } else if (stored instanceof StoredField.Repeated list
        && !list.isMap()
        && type instanceof ListType wanted) {
      FieldReader element = reader(wanted.element(), list.element(), scope.inside(list));
      return new ListReader(new RequestedField.Stored(wanted.element(), element), scope, list);
    } else if (stored instanceof StoredField.Repeated map
        && map.isMap()
        && type instanceof MapType wanted) {
      FieldReader entry = entry(wanted, (StoredField.Struct) map.element(), scope.inside(map));
      return new ListReader(new RequestedField.Stored(field, entry), scope, map);
    }
    throw mismatch(
        field,
        stored instanceof StoredField.Repeated list
            ? (list.isMap() ? "a map" : "a list")
            : "a struct");
  }

  private FieldReader entry(MapType type, StoredField.Struct entry, EnclosingList scope) {
    List<StoredField.Member> parts = entry.members();
    RequestedField key = member(type.key(), parts.get(0).field(), scope);
    RequestedField value =
        member(type.value(), parts.size() > 1 ? parts.get(1).field() : null, scope);
    return new StructReader(List.of(key, value), null, scope, entry.definition());
  }

  private ColumnReader open(StoredColumn column, boolean decodesValues) {
    ColumnReader reader = new ColumnReader(column, decodesValues);
    columns.add(reader);
    return reader;
  }

  private static MalformedException mismatch(Field field, String stored) {
    return new MalformedException(
        "column '%s' (field id %s) is stored as %s, which cannot be read as %s"
            .formatted(field.name(), field.id(), stored, field.type()));
  }
}
