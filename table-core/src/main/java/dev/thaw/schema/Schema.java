package dev.thaw.schema;

import dev.thaw.error.InvalidInputException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns and primary key.
 *
 * @param keyIds the ids of the primary key's fields (Iceberg's identifier fields), ascending; empty
 *     without a key
 */
public record Schema(int id, StructType struct, List<Integer> keyIds) implements Serializable {
  public Schema {
    keyIds = keyIds.stream().distinct().sorted().toList();
  }

  public static Builder builder() {
    return new Builder();
  }

  public List<Field> columns() {
    return struct.fields();
  }

  public boolean hasKey() {
    return !keyIds.isEmpty();
  }

  /** The same columns with this primary key, which may be empty. */
  public Schema withKey(List<String> names) {
    return new Schema(id, struct, names.stream().map(name -> Builder.keyId(this, name)).toList());
  }

  /**
   * For Thaw's own modules: fails if two fields have one dotted name, which Iceberg's library
   * cannot load.
   */
  public void checkNames() {
    checkNames("", struct, new HashSet<>());
  }

  private static void checkNames(String prefix, Type parent, Set<String> seen) {
    for (Field field : parent.fields()) {
      String name = prefix + field.name();
      if (!seen.add(name)) {
        throw new InvalidInputException(
            "'" + name + "' names both a column and a nested field. Rename one of them.");
      }
      checkNames(name + ".", field.type(), seen);
    }
  }

  /** Finds a column, or a field inside structs, by id. */
  public Optional<Field> findField(int fieldId) {
    List<Field> path = pathTo(fieldId);
    return path.isEmpty() ? Optional.empty() : Optional.of(path.get(path.size() - 1));
  }

  /** Returns a column by name, or a field inside structs by its dotted name. */
  public Field field(String name) {
    Field found = find(struct, name);
    if (found == null) {
      throw new InvalidInputException(
          "There is no column '%s'. The columns are: %s."
              .formatted(name, String.join(", ", struct.names())));
    }
    return found;
  }

  /** The dotted name of a column or of a field inside structs. */
  public String nameOf(int fieldId) {
    List<Field> path = pathTo(fieldId);
    return path.isEmpty()
        ? "field " + fieldId
        : path.stream().map(Field::name).collect(Collectors.joining("."));
  }

  /**
   * For Thaw's own modules: the structs that lead to a field, then the field; empty if it is absent
   * or inside a list or map.
   */
  public List<Field> pathTo(int fieldId) {
    return pathTo(struct, fieldId);
  }

  private static List<Field> pathTo(StructType parent, int fieldId) {
    for (Field field : parent.fields()) {
      if (field.id() == fieldId) {
        return List.of(field);
      }
      List<Field> rest =
          field.type() instanceof StructType child ? pathTo(child, fieldId) : List.of();
      if (!rest.isEmpty()) {
        return Stream.concat(Stream.of(field), rest.stream()).toList();
      }
    }
    return List.of();
  }

  private static @Nullable Field find(StructType parent, String name) {
    int position = parent.indexOf(name);
    if (position >= 0) {
      return parent.field(position);
    }
    for (Field field : parent.fields()) {
      if (field.type() instanceof StructType child && name.startsWith(field.name() + ".")) {
        Field found = find(child, name.substring(field.name().length() + 1));
        if (found != null) {
          return found;
        }
      }
    }
    return null;
  }

  /** Builds the schema of a new table, and gives every field its id. */
  public static final class Builder {
    private final List<Field> columns = new ArrayList<>();
    private List<String> key = List.of();

    private Builder() {}

    public Builder required(String name, Type type) {
      return column(Field.required(name, type));
    }

    public Builder optional(String name, Type type) {
      return column(Field.optional(name, type));
    }

    public Builder column(Field field) {
      columns.add(field);
      return this;
    }

    /**
     * Makes the table an upsert table. Key columns must be required, and neither nested types nor
     * floating point.
     */
    public Builder primaryKey(String... names) {
      key = List.of(names);
      return this;
    }

    public Schema build() {
      StructType struct = new StructType(number(columns, new AtomicInteger()));
      Schema schema = new Schema(0, struct, List.of()).withKey(key);
      schema.checkNames();
      return schema;
    }

    private static int keyId(Schema schema, String name) {
      Field field = schema.field(name);
      if (field.type().isNested() || field.type().isFloatingPoint()) {
        throw new InvalidInputException(
            ("Column '%s' has type %s, which Iceberg does not allow in a primary key. Choose"
                    + " another column or type.")
                .formatted(name, field.type()));
      }
      if (!schema.pathTo(field.id()).stream().allMatch(Field::required)) {
        throw new InvalidInputException(
            "Primary key column '" + name + "' may be null. Make it required.");
      }
      return field.id();
    }

    // Siblings come before children, as in Iceberg, so that top-level columns are 1, 2, 3.
    private static List<Field> number(List<Field> fields, AtomicInteger lastId) {
      if (fields.isEmpty()) {
        throw new InvalidInputException("A table or struct needs at least one column.");
      }
      Set<String> names = new HashSet<>();
      int id = lastId.getAndAdd(fields.size());
      List<Field> numbered = new ArrayList<>();
      for (Field field : fields) {
        if (field.name().isEmpty() || !names.add(field.name())) {
          throw new InvalidInputException(
              "Column name '" + field.name() + "' is empty or used twice. Rename it.");
        }
        numbered.add(field.withId(++id).withType(numberChildren(field.type(), lastId)));
      }
      return numbered;
    }

    private static Type numberChildren(Type type, AtomicInteger lastId) {
      return type.isNested() ? type.withFields(number(type.fields(), lastId)) : type;
    }
  }
}
