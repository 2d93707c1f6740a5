package dev.thaw.schema;

import java.util.List;

/** A list of values of one type. */
public record ListType(Field element) implements Type {
  @Override
  public Kind kind() {
    return Kind.LIST;
  }

  @Override
  public List<Field> fields() {
    return List.of(element);
  }

  @Override
  public String toString() {
    return "list<" + element.type() + ">";
  }
}
