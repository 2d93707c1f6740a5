package dev.thaw.schema;

import java.util.List;
import java.util.stream.Collectors;

/** An ordered list of fields. */
public record StructType(@Override List<Field> fields) implements Type {
  public StructType {
    fields = List.copyOf(fields);
  }

  @Override
  public Kind kind() {
    return Kind.STRUCT;
  }

  public int size() {
    return fields.size();
  }

  public Field field(int position) {
    return fields.get(position);
  }

  /** The position of the field with this name, or -1. */
  public int indexOf(String name) {
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).name().equals(name)) {
        return i;
      }
    }
    return -1;
  }

  public List<String> names() {
    return fields.stream().map(Field::name).toList();
  }

  @Override
  public String toString() {
    return fields.stream().map(Field::toString).collect(Collectors.joining(", ", "struct<", ">"));
  }
}
