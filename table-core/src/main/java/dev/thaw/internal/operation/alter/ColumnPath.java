package dev.thaw.internal.operation.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A field at any depth, with the fields that lead to it. The parts of lists and maps are named
 * {@code element}, {@code key} and {@code value}.
 */
public record ColumnPath(List<Field> fields) {
  /** Every field, parents first, by id. */
  public static Map<Integer, ColumnPath> all(Schema schema) {
    Map<Integer, ColumnPath> all = new LinkedHashMap<>();
    collect(new ColumnPath(List.of()), schema.struct(), all);
    return all;
  }

  private static void collect(ColumnPath parent, Type type, Map<Integer, ColumnPath> all) {
    for (Field field : type.fields()) {
      ColumnPath path = parent.child(field);
      all.put(field.id(), path);
      collect(path, field.type(), all);
    }
  }

  /** By dotted name. The step from a list or map to its structs may be left out. */
  public static Optional<ColumnPath> find(Schema schema, String name) {
    Collection<ColumnPath> all = all(schema).values();
    return Stream.concat(
            all.stream().filter(path -> path.name().equals(name)),
            all.stream().filter(path -> path.shortName().equals(name)))
        .findFirst();
  }

  public static ColumnPath of(Schema schema, String name) {
    return find(schema, name).orElseThrow(() -> missing(schema, name));
  }

  private static InvalidInputException missing(Schema schema, String name) {
    Type parent =
        find(schema, name.substring(0, Math.max(0, name.lastIndexOf('.'))))
            .map(path -> path.members().field().type())
            .filter(Type::isNested)
            .orElse(schema.struct());
    return new InvalidInputException(
        "There is no column '%s'. The columns there are: %s."
            .formatted(
                name, parent.fields().stream().map(Field::name).collect(Collectors.joining(", "))));
  }

  public Field field() {
    return fields.get(fields.size() - 1);
  }

  public int id() {
    return field().id();
  }

  public String name() {
    return fields.stream().map(Field::name).collect(Collectors.joining("."));
  }

  private String shortName() {
    StringJoiner name = new StringJoiner(".");
    for (int i = 0; i < fields.size(); i++) {
      if (i == 0
          || i == fields.size() - 1
          || !fields.get(i).equals(contentOf(fields.get(i - 1).type()))) {
        name.add(fields.get(i).name());
      }
    }
    return name.toString();
  }

  /** Null for a top-level column. */
  public @Nullable ColumnPath parent() {
    return fields.size() == 1 ? null : new ColumnPath(fields.subList(0, fields.size() - 1));
  }

  public ColumnPath child(Field field) {
    return new ColumnPath(Stream.concat(fields.stream(), Stream.of(field)).toList());
  }

  /** For a list or map its innermost element or value, where new fields go; otherwise itself. */
  ColumnPath members() {
    Field content = contentOf(field().type());
    return content == null ? this : child(content).members();
  }

  private static @Nullable Field contentOf(Type type) {
    if (type instanceof ListType list) {
      return list.element();
    }
    return type instanceof MapType map ? map.value() : null;
  }

  /** Whether this is the field with that id, or lies inside it. */
  public boolean isWithin(int fieldId) {
    return fields.stream().anyMatch(field -> field.id() == fieldId);
  }

  boolean isWithinMapKey() {
    return fields.stream()
        .anyMatch(field -> field.type() instanceof MapType map && isWithin(map.key().id()));
  }
}
